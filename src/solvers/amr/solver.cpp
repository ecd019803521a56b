// The solver `amr`: gas dynamics and magnetohydrodynamics on an adaptive octree.
#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <optional>

#include "exec/timers.hpp"
#include "run/solver.hpp"
#include "solvers/amr/cosmology/grafic.hpp"
#include "solvers/amr/cosmos.hpp"
#include "solvers/amr/diffusion/diffusion.hpp"
#include "solvers/amr/gravity/fall.hpp"
#include "solvers/amr/hydro/dynamics.hpp"
#include "solvers/amr/hydro/measures.hpp"
#include "solvers/amr/initial/inherited.hpp"
#include "solvers/amr/initial/magnetic.hpp"
#include "solvers/amr/mesh/keys.hpp"
#include "solvers/amr/mhd/divergence.hpp"
#include "solvers/amr/output/snapshots.hpp"
#include "solvers/amr/refinement/refinement.hpp"
#include "solvers/amr/sources/source_terms.hpp"

namespace flumen::amr {
namespace {

/// Steps between sorting the particles, and evening out their load.
constexpr int tidying_steps = 8;

Geometry read_mesh(config::Case& settings) {
    take_defaults_from_grafic(settings);
    Geometry geometry = read_geometry(settings.table("mesh"));
    geometry.local_levels = std::min(geometry.levels, static_cast<int>(settings.table("time").integer("local_levels")));
    return geometry;
}

class Amr : public run::Solver {
public:
    explicit Amr(config::Case& settings)
        : mesh_keys_(settings.table("mesh")),
          geometry_(read_mesh(settings)),
          model_(settings, geometry_),
          halos_(settings, model_),
          dynamics_(settings, geometry_, model_, halos_, ledger_),
          diffusion_(settings, model_, halos_),
          initial_(InitialStates::make(settings.table("initial").text("kind"), settings, model_)),
          cosmos_(settings, geometry_, *initial_, halos_, dynamics_, model_, own_, ledger_),
          refinement_(settings, geometry_, model_),
          sources_(settings, model_, own_),
          field_place_(settings.table("initial").place("magnetic_field")),
          step_place_(settings.table("time").place("max_dt")) {
        if (dynamics_.is_frozen() && !diffusion_.limits_step() && !cosmos_.limits_step() &&
            !settings.table("time").has("max_dt"))
            settings.table("time").refuse("max_dt", "is missing: nothing else sets the step of a frozen gas");
        if (!model_.has_gas && diffusion_.exists())
            settings.table("hydro").refuse("enabled", "is false, and diffusion needs a gas");
        if (dynamics_.is_frozen() && settings.table("time").has("max_dt"))
            longest_step_ = settings.table("time").number("max_dt");
        if (settings.table("time").has("end"))
            end_time_ =
                cosmos_.epoch().time_at(std::max(settings.table("time").number("end"), cosmos_.epoch().start()));
        // Gravity goes on beyond an open wall. Only a background, which the wall must keep at rest, ends there.
        auto folds = halos_.folds();
        if (!model_.gravity.has_background()) std::ranges::replace(folds.items, Fold::nearest, Fold::none);
        model_.gravity.set_folds(folds);
        fall_steps_ = free_fall_steps(model_.gravity.host_view(), geometry_);
        own_.set_folds(halos_.folds());
        for (int copy = 0; copy < dynamics_.copies(); ++copy) states_.emplace_back(model_.conserved_fields());
    }

    /// Flow and diffusion take turns to go first, which makes each two steps a Strang splitting.
    void advance(const run::Clock& clock, double advance) override {
        const Step step = cosmos_.epoch().step(clock.time, advance);
        const bool regrids = geometry_.levels > 0 && refinement_.is_due(clock.step + 1);
        const bool tidies = cosmos_.particles().exist() && clock.step % tidying_steps == 0;
        const auto diffuse_at = [&](int parity) {
            if (diffusion_.exists() && clock.step % 2 == parity)
                rate_ = diffusion_.advance(*mesh_, states_, step.time, step.dt, ledger_);
        };
        diffuse_at(1);
        cosmos_.before_flow(*mesh_, states_[0], step);
        if (regrids) dynamics_.watch_once(refinement_.begin(*mesh_, step.from, dynamics_.can_watch()));
        rate_ = dynamics_.advance(*mesh_, states_, rate_, step.time, step.dt);
        require_sound_gas();
        clock_ = step.to;
        exec::Array<Marks>* marks = regrids ? &mark(step.from) : nullptr;
        cosmos_.after_flow(*mesh_, states_[0], step, rate_);
        diffuse_at(0);
        if (sources_.exist()) apply_sources(step.time, step.dt);
        require_sound_gas();
        cosmos_.before_regrid(*mesh_, step);
        if ((marks == nullptr || !regrid(*marks)) && tidies) mesh_->rebalance(carried());
        cosmos_.after_regrid(*mesh_, states_[0], step, tidies, rate_);
        require_sound_gas();
    }

    double time_step(const run::Clock& clock) override {
        const double time = cosmos_.epoch().time_at(clock.time);
        double dt = cosmos_.time_step(*mesh_, clock.time, rate_);
        if (!dynamics_.is_frozen())
            dt = std::min(dt, dynamics_.cfl() / std::max(rate_, halos_.wall_rate(*mesh_, states_[0], time)));
        if (!dynamics_.is_frozen() && model_.gravity.exists()) dt = std::min(dt, fall_steps_[mesh_->finest_level()]);
        if (diffusion_.limits_step()) dt = std::min(dt, diffusion_.explicit_step(*mesh_, states_[0], time));
        dt = sources_.time_step(*mesh_, gas(), time, end_time_, model_.cosmology ? dt : std::min(dt, longest_step_));
        dt = std::min(cosmos_.epoch().advance_for(clock.time, dt), longest_step_);
        if (dt != exec::infinity || !cosmos_.limits_step()) return dt;
        if (clock.step == 0)
            throw InputError("{} is missing: no particle moves or feels a force, so nothing sets the step",
                             step_place_);
        // The last moving particle has left, so any step will do. The latest may have been cut short for an output.
        return std::max(clock.dt, (clock.time - cosmos_.epoch().start()) / static_cast<double>(clock.step));
    }

    std::string time_step_limit() override {
        const std::string particles = fmt::format("the particles allow {:.3g}", cosmos_.particles().time_step());
        if (!model_.has_gas) return "(" + particles + ")";
        const double rate = gas_rate();
        return fmt::format("(the gas inside the domain allows {:.3g}, {}{})", dynamics_.cfl() / rate,
                           describe_fastest_cell(*mesh_, gas(), rate),
                           model_.particle_density >= 0 ? "; " + particles : "");
    }

    void start(const comm::Communicator& ranks) override {
        clock_ = cosmos_.epoch().start();
        grow_mesh_for(*initial_, ranks, nullptr);
        accept_first_state();
    }

    void resume(const comm::Communicator& ranks, const io::CheckpointReader& checkpoint) override {
        const StoredMesh stored(checkpoint);
        if (!stored.fits(geometry_))
            mesh_keys_.refuse(
                "levels",
                fmt::format(
                    "is below the level that the run has reached, {}; start a new run from this one with --from",
                    stored.geometry().levels));
        plant(stored, ranks);
        stored.load(*mesh_, states_[0]);
        stored.load(*mesh_, own_.values());
        settle(checkpoint);
        rate_ = has_same_tiers(checkpoint) ? checkpoint.number("hydro.signal_rate") : gas_rate();
        for (const auto& [name, entry] : ledger_entries) ledger_.*entry = checkpoint.number(name);
        cosmos_.resume(checkpoint);
        cosmos_.begin(*mesh_, states_[0], clock_, true);
        if (model_.gravity.is_curved())
            first_background_ = {checkpoint.number("background.mass"), checkpoint.number("background.energy")};
    }

    void start_from(const comm::Communicator& ranks, const io::CheckpointReader& checkpoint) override {
        cosmos_.require_like_parent(checkpoint);
        const Inherited parent(checkpoint, geometry_, model_, *initial_);
        if (!parent.stored().fits(geometry_)) {
            clock_ = checkpoint.manifest().time;
            grow_mesh_for(parent, ranks, &checkpoint);
            return accept_first_state();
        }
        plant(parent.stored(), ranks);
        mesh_->fit(states_[0]);
        parent.set(*mesh_, gas());
        start_own_fields();
        for (int n = 0; n < own_.values().count(); ++n)
            if (parent.stored().has_field(model_.own_fields[n].name)) parent.stored().load(*mesh_, own_.values(), n);
        settle(checkpoint);
        // The parent's own rate, so that an unchanged case goes on exactly as the parent would have.
        const double rate = gas_rate();
        const bool same_waves = checkpoint.number("hydro.gamma") == model_.gas.gamma && !parent.changes_field() &&
                                has_same_tiers(checkpoint);
        rate_ = same_waves && rate < exec::infinity ? checkpoint.number("hydro.signal_rate") : rate;
        require_sound_gas();
        accept_first_state();
    }

    void save(io::CheckpointWriter& checkpoint) override {
        auto& numbers = checkpoint.manifest().numbers;
        numbers["hydro.gamma"] = model_.gas.gamma;
        numbers["hydro.signal_rate"] = rate_;
        if (geometry_.local_levels > 0) numbers["hydro.shared_level"] = geometry_.levels - geometry_.local_levels;
        for (const auto& [name, entry] : ledger_entries) numbers[name] = ledger_.*entry;
        if (model_.gravity.is_curved()) {
            numbers["background.mass"] = first_background_[0];
            numbers["background.energy"] = first_background_[1];
        }
        cosmos_.derive_fields(*mesh_, states_[0], clock_);
        cosmos_.save(checkpoint, *mesh_);
        save_mesh(checkpoint, *mesh_);
        save_fields(checkpoint, *mesh_, states_[0]);
        save_fields(checkpoint, *mesh_, own_.values());
    }

    std::vector<exec::FieldInfo> fields() const override { return model_.shown_fields(); }
    std::int64_t cells() const override { return mesh_->total_blocks() * geometry_.block_cells(); }

    std::vector<std::string> logged_integrals() const override {
        return model_.cosmology ? std::vector<std::string>{"redshift"} : std::vector<std::string>();
    }

    std::vector<std::string> integral_names() const override {
        auto names = model_.has_gas ? amr::integral_names(model_) : std::vector<std::string>();
        std::ranges::copy(sources_.integral_names(), std::back_inserter(names));
        if (model_.has_field()) names.emplace_back("divergence");
        for (const auto& [name, entry] : ledger_entries)
            if (model_.has_gas) names.emplace_back(name);
        std::ranges::copy(cosmos_.integral_names(), std::back_inserter(names));
        names.emplace_back("cells");
        return names;
    }

    std::vector<double> integrals() override {
        auto values = model_.has_gas ? amr::integrals(*mesh_, gas()) : std::vector<double>();
        std::ranges::copy(sources_.integrals(*mesh_), std::back_inserter(values));
        if (model_.has_field()) values.push_back(relative_divergence(*mesh_, states_[0], model_, halos_, time()));
        Ledger ledger = ledger_;
        if (model_.gravity.is_curved()) {  // regrids conserve the deviation from it
            const auto background = background_integrals(*mesh_, gas());
            ledger.mass_added += background[0] - first_background_[0];
            ledger.energy_added += background[1] - first_background_[1];
        }
        for (const auto& [name, entry] : ledger_entries)
            if (model_.has_gas) values.push_back(ledger.*entry);
        std::ranges::copy(cosmos_.integrals(*mesh_, states_[0], clock_), std::back_inserter(values));
        values.push_back(static_cast<double>(cells()));
        return values;
    }

    std::map<std::string, double> results() override {
        std::int64_t cost = 0;
        for (const Leaf& leaf : mesh_->tree().download())
            cost += std::int64_t{cost_of(geometry_, leaf)} * geometry_.block_cells();
        for (const Family& family : cosmos_.particles().families()) cost += family.count;
        const double mean_cost = static_cast<double>(mesh_->ranks().sum(cost)) / mesh_->ranks().size();
        auto results = diffusion_.results();
        results.merge(cosmos_.results());
        results.insert({{"retried_cells", ledger_.retried_cells},
                        {"floored_cells", ledger_.floored_cells},
                        {"load_imbalance", mesh_->ranks().max(static_cast<double>(cost)) / mean_cost - 1}});
        if (geometry_.local_levels > 0) results["redone_steps"] = dynamics_.redone_steps();
        return results;
    }

    void add_probe(const config::Section& probe) override {
        probes_.push_back(read_point_inside(probe, "at", geometry_));
    }

    std::vector<double> probe_values() override {
        if (!probes_.empty()) cosmos_.derive_fields(*mesh_, states_[0], clock_);
        return sample(*mesh_, gas(), probes_);
    }

    run::SnapshotStager add_output(const config::Section& output, const std::vector<int>& fields) override {
        const Snapshots& snapshots = outputs_.emplace_back(output, geometry_, model_, fields);
        return [this, &snapshots](const io::SnapshotInfo& info) {
            cosmos_.derive_fields(*mesh_, states_[0], clock_);
            return snapshots.stage(
                *mesh_, gas(),
                snapshots.writes_particles() ? cosmos_.particles().stage(*mesh_) : std::vector<StagedParticles>(),
                info);
        };
    }

    void check() const override { initial_->check(geometry_); }

    run::Estimate estimate(int ranks) const override {
        const std::int64_t blocks = geometry_.root_count();
        const auto most = static_cast<double>(share_of(blocks, 0, ranks).count);
        const double cells = static_cast<double>(blocks) * geometry_.block_cells();
        return {.decomposition = fmt::format("{} blocks of {}^{} cells in Morton order, at most {} a rank", blocks,
                                             geometry_.block(), geometry_.dimensions, most),
                .cells = cells,
                .most_ranks = blocks,
                .memory_per_rank = memory_for(most),
                .checkpoint_size =
                    cells * sizeof(double) * static_cast<double>(states_[0].count() + model_.own_fields.size()) +
                    cosmos_.particle_bytes(),
                .snapshot_size_per_field = cells * sizeof(double),
                .size_key = mesh_keys_.place("cells") + (geometry_.levels > 0 ? " with mesh.levels" : ""),
                .caveat = geometry_.levels == 0 ? ""
                                                : fmt::format("These figures are for the base grid. They grow with the "
                                                              "cells as it refines: by {:.3g} times if all of it does.",
                                                              std::ldexp(1, geometry_.levels * geometry_.dimensions))};
    }

private:
    GasView gas() const { return model_.view(states_[0]); }

    /// Of the equations.
    double time() const { return cosmos_.epoch().time_at(clock_); }
    double gas_rate() const { return model_.has_gas ? largest_rate(*mesh_, gas(), false) : 0; }

    Carried carried() {
        Carried all{.sets = {}, .time = time(), .weigh = cosmos_.particles().weigh()};
        if (model_.has_gas) all.sets.push_back({&states_[0], &halos_});
        if (model_.has_gas) all.spare = std::span(states_).subspan(1);
        if (!model_.own_fields.empty()) all.sets.push_back({&own_.values(), &own_});
        return all;
    }

    void start_own_fields() {
        if (model_.own_fields.empty()) return;
        mesh_->fit(own_.values());
        own_.values().set_to_zero();
        sources_.start(*mesh_, gas());
    }

    /// Whether the stored signal rate holds for the steps that the levels take now.
    bool has_same_tiers(const io::CheckpointReader& checkpoint) const {
        const auto& numbers = checkpoint.manifest().numbers;
        if (!numbers.contains("hydro.shared_level")) return geometry_.local_levels == 0;
        return numbers.at("hydro.shared_level") == geometry_.levels - geometry_.local_levels;
    }

    /// Without the halo patches, which depend on the tree.
    double memory_for(double blocks) const {
        constexpr double topology_bytes = 700;
        const int mass_fluxes = states_[0].count() > model_.flow_count() ? geometry_.dimensions : 0;
        return cosmos_.memory_for(blocks * geometry_.block_cells()) +
               blocks * (topology_bytes +
                         8.0 * geometry_.block_cells() *
                             (dynamics_.copies() * states_[0].count() + mass_fluxes + diffusion_.storage()));
    }

    void apply_sources(double time, double dt) {
        const exec::Phase phase("sources");
        sources_.apply(*mesh_, gas(), time, dt, ledger_);
        rate_ = largest_rate(*mesh_, gas(), false);
    }

    /// The criteria look at the state before the flow's step if that still has its halos; the buffer covers the delay.
    exec::Array<Marks>& mark(double clock_before) {
        const exec::Phase phase("regrid");
        if (dynamics_.keeps_last_state()) return refinement_.finish(*mesh_, model_.view(states_[1]), clock_before);
        if (model_.has_gas) mesh_->fill_halos(states_[0], {.rules = halos_, .time = time()});
        return refinement_.finish(*mesh_, gas(), clock_);
    }

    /// False if nothing changed.
    bool regrid(exec::Array<Marks>& marks) {
        const exec::Phase phase("regrid");
        if (!halos_.regrid(*mesh_, marks, carried(), ledger_.energy_added)) return false;
        if (model_.has_gas) rate_ = std::max(rate_, largest_rate(*mesh_, gas(), true));
        require_sound_gas();
        return true;
    }

    void require_sound_gas() const {
        if (rate_ == exec::infinity)
            throw RunError("the gas is NaN or not physical {}", describe_fastest_cell(*mesh_, gas(), rate_));
    }

    /// Refines and sets the state in turn, so that each level gets the initial values at its own cells.
    void grow_mesh_for(const InitialState& initial, const comm::Communicator& ranks,
                       const io::CheckpointReader* parent) {
        mesh_.emplace(geometry_, ranks).plant();
        mesh_->fit(states_[0]);
        cosmos_.particles().start(*mesh_, parent);
        for (bool changed = true; changed;) {
            initial.set(*mesh_, gas());
            start_own_fields();
            if (geometry_.levels == 0) break;
            cosmos_.particles().settle(*mesh_, false);
            cosmos_.particles().deposit_mass(*mesh_, gas());
            if (model_.has_gas) halos_.wall_rate(*mesh_, states_[0], time());
            if (model_.has_gas) mesh_->fill_halos(states_[0], {.rules = halos_, .time = time()});
            changed = mesh_->regrid(refinement_.mark_initial(*mesh_, gas(), clock_), carried());
        }
        for (auto& state : states_) mesh_->fit(state);
        rate_ = gas_rate();
        require_sound_gas();
    }

    void accept_first_state() {
        const double time = this->time();
        cosmos_.begin(*mesh_, states_[0], clock_, false);
        if (model_.gravity.is_curved()) first_background_ = background_integrals(*mesh_, gas());
        if (diffusion_.exists()) diffusion_.explicit_step(*mesh_, states_[0], time);  // refuses bad coefficients
        if (!model_.has_field()) return;
        // Rounding in the curl of a potential grows as the cells shrink.
        // Cleaning removes what the grid adds, but would eat a field that crosses a reflecting wall.
        const double allowed =
            model_.magnetism == Magnetism::faces ? std::ldexp(1e-10, mesh_->finest_level() / 2) : 0.5;
        if (const double divergence = relative_divergence(*mesh_, states_[0], model_, halos_, time);
            divergence > allowed)
            throw InputError(
                "{}: the field has a divergence on the grid, {:.3g} of its strength. Give what is not "
                "uniform as a periodic initial.vector_potential, and boundary.magnetic = \"normal\" to a wall that B "
                "crosses",
                field_place_, divergence);
    }

    void plant(const StoredMesh& stored, const comm::Communicator& ranks) {
        exec::require_memory(memory_for(static_cast<double>(stored.leaf_count()) / ranks.size()));
        stored.plant(mesh_.emplace(geometry_, ranks));
    }

    void settle(const io::CheckpointReader& checkpoint) {
        clock_ = checkpoint.manifest().time;
        cosmos_.particles().start(*mesh_, &checkpoint);
        mesh_->rebalance(carried());
        for (auto& state : states_) mesh_->fit(state);
    }

    config::Section mesh_keys_;
    Geometry geometry_;
    GasModel model_;
    GasHalos halos_;
    Ledger ledger_;
    Dynamics dynamics_;
    Diffusion diffusion_;
    std::unique_ptr<InitialState> initial_;
    OwnFields own_;
    Cosmos cosmos_;
    Refinement refinement_;
    SourceTerms sources_;
    std::vector<double> fall_steps_;
    double longest_step_ = exec::infinity;
    double end_time_ = exec::infinity;
    std::string field_place_;
    std::string step_place_;
    std::vector<Real3> probes_;
    std::deque<Snapshots> outputs_;

    std::optional<Mesh> mesh_;
    std::vector<exec::FieldSet> states_;    // the present one, the one before it, and the scheme's own
    std::vector<double> first_background_;  // its mass and energy on the first mesh
    double clock_ = 0;
    double rate_ = 0;  // the largest Σ (|v| + c) / Δx
};

class AmrKind : public run::SolverKind {
public:
    void declare_keys(config::Schema& schema) const override {
        using config::Type;
        schema.repeated.insert({"scalar", "boundary", "refine", "source", "particles", "light"});
        schema.add(mesh_keys());
        schema.add({{.path = "initial.kind",
                     .type = Type::choice,
                     .help = "How the initial state is given.",
                     .fallback = "\"formulas\"",
                     .choices = InitialStates::names(),
                     .fixed = true}});
        for (const auto& keys : {InitialStates::keys(), InitialField::keys(), GasModel::keys(), Gravity::keys(),
                                 Dynamics::keys(), Diffusion::keys(), GasHalos::keys(), Refinement::keys(),
                                 Cosmos::keys(), SourceTerms::keys(), Snapshots::keys()})
            schema.add(keys);
    }

    std::unique_ptr<run::Solver> make(config::Case& settings) const override { return std::make_unique<Amr>(settings); }
};

const run::Solvers::Entry<AmrKind> kind{"amr"};

}  // namespace
}  // namespace flumen::amr
