// Incompressible flow between two planes: Fourier in x and y, and second-order differences in z.
#include "run/solver.hpp"

#include "exec/timers.hpp"
#include "solvers/les/domain.hpp"
#include "solvers/les/initial/cold_start.hpp"
#include "solvers/les/lesgo/restart.hpp"
#include "solvers/les/mesh/mesh_keys.hpp"
#include "solvers/les/output/measures.hpp"
#include "solvers/les/output/snapshots.hpp"

namespace flumen::les {
namespace {

struct Precursor {
    Domain domain;
    Measures measures{domain.flow, domain.walls};

    explicit Precursor(config::Case& settings) : domain(settings, Role::precursor) {}
};

class Les : public run::Solver {
public:
    explicit Les(config::Case& settings)
        : settings_(settings),
          main_(settings, Role::main),
          precursor_(settings.table("inflow").text("kind") == "precursor" ? std::make_unique<Precursor>(settings)
                                                                          : nullptr),
          large_scale_(settings, flow_),
          fringe_(settings, flow_, precursor_ ? &precursor_->domain.flow : nullptr),
          turbines_(settings, flow_),
          cold_start_(settings, flow_, precursor_ ? precursor_->domain.flow.bottom : flow_.bottom, large_scale_,
                      fringe_),
          averages_(settings, flow_, turbines_),
          measures_(flow_, main_.walls),
          snapshots_(settings, flow_, averages_) {
        if (precursor_) domains_.push_back(&precursor_->domain);
        if (settings.table("initial").has("lesgo_restart")) settings.table("initial").path("lesgo_restart");
    }

    double time_step(const run::Clock& clock) override {
        const double rate = forcing_rate(clock.time);
        double dt = flow_.is_runge_kutta && !main_.time_step.is_fixed() ? turbines_.longest_step() : exec::infinity;
        for (Domain* domain : domains_) dt = std::min(dt, domain->longest_step(rate));
        return dt;
    }

    void advance(const run::Clock& clock, double dt) override {
        if (std::isinf(dt))
            throw RunError(
                "nothing moves or drives the flow, so nothing sets a time step; give time.dt or time.max_dt");
        const double weight = last_dt_ > 0 ? 1 + dt / (2 * last_dt_) : 1;
        const Step step{clock.step + 1, ++age_, clock.time + dt, dt, weight, 1 - weight};
        large_scale_.steer(step, steered_wind_angle());
        const auto forcing = [&](Role role) {
            return [this, role](const Step& stage) { return large_scale_.at(flow_.forcing_time(stage), role); };
        };
        if (precursor_) precursor_->domain.advance(step, {forcing(Role::precursor)});
        main_.advance(
            step, {forcing(Role::main), [this](const Step& stage) { turbines_.apply(stage, averages_.counts(stage)); },
                   [this](const Step& stage) { fringe_.apply(stage); }});
        averages_.sample(step);
        last_dt_ = dt;
        last_cfl_ = main_.time_step.cfl_of(dt);
        time_ = step.time;
    }

    void start(const comm::Communicator& ranks) override {
        std::optional<LesgoRestart> restart;
        ranks.together([&] {
            check();
            restart = lesgo_restart();
        });
        allocate(ranks);
        for (Domain* domain : domains_) domain->fill(cold_start_);
        for (Domain* domain : domains_)
            if (restart) take_over(*restart, *domain);
        const BoxMeans means = measures_.box_means(ranks);
        if (!std::isfinite(means.kinetic_energy + means.temperature))
            cold_start_.refuse(std::isfinite(means.kinetic_energy) ? 3 : 0);
        for (Domain* domain : domains_) {
            // A boundary layer's wind is some twenty friction velocities.
            if (!flow_.scales.given && means.kinetic_energy > 0)
                domain->flow.typical_speed = std::sqrt(2 * means.kinetic_energy) / 20;
            domain->settle(time_);
            if (restart) restart->fill_surface(domain->flow);
        }
    }

    void resume(const comm::Communicator& ranks, const io::CheckpointReader& checkpoint) override {
        allocate(ranks);
        for (Domain* domain : domains_) domain->load(checkpoint);
        large_scale_.load(checkpoint.manifest().numbers);
        turbines_.load(checkpoint, averages_.load(checkpoint));
        last_dt_ = checkpoint.number("last_dt");
        last_cfl_ = checkpoint.number("last_cfl");
        load_history(checkpoint);
    }

    void start_from(const comm::Communicator& ranks, const io::CheckpointReader& checkpoint) override {
        allocate(ranks);
        load_history(checkpoint);
        large_scale_.inherit(checkpoint.manifest().numbers, time_);
        turbines_.inherit(checkpoint);
        for (Domain* domain : domains_) {
            domain->inherit(checkpoint, cold_start_);
            domain->settle(time_);
        }
    }

    void save(io::CheckpointWriter& checkpoint) override {
        time_step({0, time_, 0});  // stops the run before a state that has blown up is saved
        auto& numbers = checkpoint.manifest().numbers;
        numbers.insert({{"age", age_}, {"last_dt", last_dt_}, {"last_cfl", last_cfl_}});
        large_scale_.save(numbers, time_);
        averages_.save(numbers);
        fringe_.save(checkpoint);
        for (const Domain* domain : domains_) domain->save(checkpoint);
        turbines_.save(checkpoint, ranks_->is_root());
    }

    std::vector<std::string> integral_names() const override {
        std::vector<std::string> names;
        for (const auto& [name, value] : columns({}, {}, 0)) names.push_back(name);
        std::ranges::copy(turbines_.reading_names(), std::back_inserter(names));
        return names;
    }

    std::vector<double> integrals() override {
        std::vector<double> values;
        const BoxMeans upstream = precursor_ ? precursor_->measures.box_means(*ranks_) : BoxMeans{};
        for (const auto& [name, value] : columns(measures_.box_means(*ranks_), upstream, steered_wind_angle()))
            values.push_back(value);
        std::ranges::copy(turbines_.readings(), std::back_inserter(values));
        return values;
    }

    std::map<std::string, double> results() override {
        auto results = turbines_.results();
        results["averaged_time"] = averages_.duration();
        return results;
    }

    std::map<std::string, std::string> tables() override {
        std::map<std::string, std::string> tables;
        averages_.add_tables(*ranks_, tables);
        turbines_.add_tables(tables);
        return tables;
    }

    run::Estimate estimate(int ranks) const override {
        const Grid& grid = flow_.grid;
        const std::string size_key = settings_.table("mesh").place("cells");
        if (ranks > most_ranks(grid))
            throw InputError("{}: {} planes are too few for {} ranks, which need {} each; take at most {}", size_key,
                             grid.nz, ranks, halo_depth, most_ranks(grid));
        const Range slab{0, (grid.nz + ranks - 1) / ranks + (ranks > 1 ? halo_depth : 0)};
        double memory = fringe_.memory(slab), saved = 0;
        for (const Domain* domain : domains_) {
            memory += domain->memory(slab, ranks);
            saved += domain->flow.storage.saved_bytes();
        }
        return {.decomposition = fmt::format("slabs in z of at most {} planes", (grid.nz + ranks - 1) / ranks),
                .cells = static_cast<double>(cells()),
                .most_ranks = most_ranks(grid),
                .memory_per_rank = memory,
                .checkpoint_size = saved,
                .snapshot_size_per_field = sizeof(double) * snapshots_.largest_region(),
                .size_key = size_key,
                .caveat = ""};
    }

    std::vector<exec::FieldInfo> fields() const override { return snapshots_.fields(); }
    std::vector<exec::FieldInfo> probe_fields() const override { return measures_.probe_fields(); }
    std::vector<std::string> logged_integrals() const override {
        return {"kinetic_energy", "wall_stress_x", "divergence", "cfl"};
    }
    void add_probe(const config::Section& probe) override { measures_.add_probe(probe); }
    run::SnapshotStager add_output(const config::Section& output, const std::vector<int>& fields) override {
        if (output.text("format") == "vtkhdf") return snapshots_.add_output(output, fields);
        return write_lesgo_restarts(output, flow_, [this] { return std::array{last_dt_, last_cfl_}; });
    }
    void check() const override {
        cold_start_.check();
        const bool is_stirred = turbines_.force(0) || main_.solid.exists() || fringe_.brings_turbulence() ||
                                !fringe_.uniform_target().empty();
        if (!lesgo_restart() && !main_.body.is_on() && (!is_stirred || precursor_)) cold_start_.require_disturbance();
    }
    std::string time_step_limit() override { return main_.time_step.place(*ranks_); }
    std::int64_t cells() const override {
        return std::int64_t{flow_.grid.nx + (precursor_ ? precursor_->domain.flow.grid.nx : 0)} * flow_.grid.ny *
               flow_.grid.nz;
    }
    std::vector<double> probe_values() override { return measures_.probe_values(*ranks_); }

private:
    void allocate(const comm::Communicator& ranks) {
        ranks_.emplace(ranks);
        main_.allocate(ranks, [&] {
            fringe_.start(ranks);
            turbines_.start(ranks);
        });
        if (precursor_) precursor_->domain.allocate(ranks);
    }

    void load_history(const io::CheckpointReader& checkpoint) {
        time_ = checkpoint.manifest().time;
        age_ = static_cast<std::int64_t>(checkpoint.number("age"));
        fringe_.load(checkpoint);
    }

    /// Opened only by a run that starts, so that the files need not outlive that.
    std::optional<LesgoRestart> lesgo_restart() const {
        const auto initial = settings_.table("initial");
        if (!initial.has("lesgo_restart")) return std::nullopt;
        if (precursor_ && precursor_->domain.flow.grid.nx != flow_.grid.nx)
            initial.refuse("lesgo_restart", "starts the precursor too, so that must have the same columns");
        return LesgoRestart(initial, flow_);
    }

    void take_over(const LesgoRestart& restart, Domain& domain) {
        bool has_averages = false;
        ranks_->together([&] { has_averages = restart.fill(domain.flow); });
        // LESGO does not keep the averages of its dynamic time scale.
        has_averages = ranks_->any(has_averages) && !domain.flow.storage.find("lagrangian_error");
        if (domain.subgrid)
            domain.subgrid->load(
                {{"subgrid.elapsed", 0}, {"subgrid.is_developed", 1}, {"subgrid.has_averages", has_averages ? 1 : 0}});
        domain.flow.exchange_state();
        domain.needs_projection = false;
        last_dt_ = restart.last_dt();
    }

    double steered_wind_angle() const {
        const auto height = large_scale_.steered_height();
        return height ? (precursor_ ? precursor_->measures : measures_).wind_angle(*ranks_, *height) : 0;
    }

    /// One over the time in which the forces would move a flow at rest by a cell, or turn it by a radian.
    double forcing_rate(double time) const {
        const Grid& grid = flow_.grid;
        const auto force = large_scale_.mean_force(time), wind = large_scale_.geostrophic_wind(time);
        const double turning = std::fabs(large_scale_.coriolis());
        const double push =
            std::hypot(force[0], force[1]) + turning * std::hypot(wind[0], wind[1]) + main_.body.strength(time);
        return std::max({std::sqrt(push / std::min(grid.dx, grid.dy)), turning,
                         main_.walls.bottom.convective_rate(time), fringe_.crossing_rate(time)});
    }

    std::vector<std::pair<std::string, double>> columns(const BoxMeans& means, const BoxMeans& upstream,
                                                        double wind_angle) const {
        std::vector<std::pair<std::string, double>> all{{"kinetic_energy", means.kinetic_energy},
                                                        {"wall_stress_x", means.bottom[0]},
                                                        {"wall_stress_y", means.bottom[1]},
                                                        {"divergence", means.divergence},
                                                        {"cfl", last_cfl_},
                                                        {"mean_u", means.u},
                                                        {"mean_v", means.v}};
        if (flow_.top.is_wall())
            all.insert(all.end(), {{"top_stress_x", means.top[0]}, {"top_stress_y", means.top[1]}});
        if (flow_.heat.is_on)
            all.insert(all.end(), {{"mean_temperature", means.temperature}, {"wall_heat_flux", means.bottom[2]}});
        if (main_.solid.exists())
            all.insert(all.end(), {{"solid_drag_x", means.drag[0]},
                                   {"solid_drag_y", means.drag[1]},
                                   {"solid_drag_z", means.drag[2]},
                                   {"momentum_defect_x", means.defect[0]},
                                   {"momentum_defect_y", means.defect[1]}});
        if (precursor_)
            all.insert(all.end(), {{"precursor_kinetic_energy", upstream.kinetic_energy},
                                   {"precursor_wall_stress_x", upstream.bottom[0]},
                                   {"precursor_mean_u", upstream.u}});
        if (large_scale_.steered_height())
            all.insert(all.end(), {{"wind_angle", wind_angle / degree},
                                   {"geostrophic_angle", large_scale_.geostrophic_angle(time_)}});
        return all;
    }

    config::Case& settings_;
    Domain main_;
    Flow& flow_ = main_.flow;
    std::unique_ptr<Precursor> precursor_;
    std::vector<Domain*> domains_{&main_};
    LargeScaleForcing large_scale_;
    Fringe fringe_;
    Turbines turbines_;
    ColdStart cold_start_;
    Averages averages_;
    Measures measures_;
    Snapshots snapshots_;
    std::optional<comm::Communicator> ranks_;
    std::int64_t age_ = 0;
    double time_ = 0;
    double last_dt_ = 0;  // zero before the first step
    double last_cfl_ = 0;
};

class LesKind : public run::SolverKind {
    void declare_keys(config::Schema& schema) const override {
        for (const auto keys :
             {mesh_keys, Flow::keys, subgrid_keys, Wall::keys, LargeScaleForcing::keys, BodyForcing::keys,
              Momentum::keys, Fringe::keys, ColdStart::keys, Turbines::keys, Averages::keys, Projection::keys,
              TimeStep::keys, Snapshots::keys, Solid::keys, lesgo_restart_keys})
            schema.add(keys());
        schema.repeated.insert({"building", "disks", "lines", "rotor"});
    }

    std::unique_ptr<run::Solver> make(config::Case& settings) const override { return std::make_unique<Les>(settings); }
};

const run::Solvers::Entry<LesKind> les{"les"};

}  // namespace
}  // namespace flumen::les
