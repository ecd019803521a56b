// The solver `edge`: the fluid plasma of a tokamak's edge and scrape-off layer, with or without turbulence.
#include <algorithm>
#include <numeric>
#include <optional>

#include "run/converging.hpp"
#include "run/solver.hpp"
#include "run/storage_keys.hpp"
#include "solvers/edge/mesh/makers.hpp"
#include "solvers/edge/mesh/wall.hpp"

#include "solvers/edge/output/profiles.hpp"
#include "solvers/edge/output/snapshot.hpp"
#include "solvers/edge/plasma/balance.hpp"
#include "solvers/edge/plasma/initial.hpp"
#include "solvers/edge/species/radiators.hpp"
#include "solvers/edge/steady/coarse_start.hpp"
#include "solvers/edge/steady/steady.hpp"
#include "tokamak/case_keys.hpp"

namespace flumen::edge {
namespace {

CellCounts read_counts(const config::Section& keys) {
    auto given = keys.numbers("cells");
    if (given.size() != 2 && given.size() != 3) keys.refuse("cells", "needs two numbers, or three with the planes");
    given.resize(3, 1);
    // Places within a field, and within the arrays of its faces, are counted in 32 bits.
    if (given[0] * given[1] > 4.2e6 || given[0] * given[1] * given[2] > 2.6e8)
        keys.refuse("cells", "is beyond the limits of 4.2 million cells in a plane and 260 million in all");
    return {static_cast<int>(given[0]), static_cast<int>(given[1]), static_cast<int>(given[2])};
}

Mesh make_mesh(config::Case& settings) {
    const CellCounts counts = read_counts(settings.table("mesh"));
    if (settings.table("equilibrium").has("file")) return make_tokamak_mesh(settings, counts);
    if (!settings.table("slab").has("upper"))
        settings.table("equilibrium").refuse("file", "is missing: give it, or slab.upper");
    return make_slab(settings.table("slab"), counts);
}

/// The planes that a field line passes while it crosses one cell: the median, since it has no bound at an X-point.
double planes_per_cell(const Mesh& mesh) {
    std::vector<double> counts;
    counts.reserve(mesh.cells.size());
    for (const Cell& cell : mesh.cells) {
        const Corner& corner = cell.corners[0];
        counts.push_back(cell.area() *
                         std::abs(corner.toroidal_field / corner.field / parallel_area(mesh, cell, side::ahead)));
    }
    std::ranges::nth_element(counts, counts.begin() + std::ssize(counts) / 2);
    return counts[counts.size() / 2];
}

std::string describe_pitch(const Mesh& mesh) {
    if (!mesh.is_torus || mesh.planes == 1) return "";
    return fmt::format(
        "A field line passes {:.2g} planes for each cell along the surfaces. Near 1 is best: the coarser of the two "
        "directions sets which filaments are resolved.",
        planes_per_cell(mesh));
}

class Edge : public run::Solver, public run::Converging {
public:
    explicit Edge(config::Case& settings)
        : settings_(settings),
          size_key_(settings.table("mesh").place("cells")),
          mesh_(make_mesh(settings)),
          model_(settings, mesh_),
          initial_(settings.table("initial"), mesh_, model_),
          shown_(shown_fields(model_)) {
        if (const auto keys = settings.table("averages"); keys.has("start") && !model_.steady) keys.number("start");
    }

    bool seeks_steady_state() const override { return model_.steady.has_value(); }
    bool has_converged() const override { return steady_->has_converged(); }

    void advance(const run::Clock& clock, double dt) override {
        if (steady_) {
            if (clock.step >= model_.steady->iterations)
                throw RunError(
                    "the steady state was not reached in steady.most_iterations = {}: the plasma still changes by "
                    "{:.3g} a "
                    "second",
                    model_.steady->iterations, steady_->imbalance());
            return steady_->iterate();
        }
        plasma_->advance(clock.time, dt);
        if (averages_) averages_->add(plasma_->stage(), clock.time, dt);
    }

    double time_step(const run::Clock&) override { return plasma_->time_step(); }
    std::string time_step_limit() override { return plasma_->describe_time_step(); }

    void start(const comm::Communicator& ranks) override {
        const auto coarse = model_.steady && mesh_.is_torus
                                ? search_coarser_meshes(settings_, read_counts(settings_.table("mesh")), ranks)
                                : std::nullopt;
        begin(ranks, 0, initial_.gives_potential() && !coarse, [&](int first, int last) {
            return coarse ? initial_.from_parent(*coarse, first, last) : initial_.from_formulas(first, last);
        });
    }

    void start_from(const comm::Communicator& ranks, const io::CheckpointReader& checkpoint) override {
        begin(ranks, checkpoint.manifest().time, false, [&](int first, int last) {
            return initial_.from_parent(InitialState::Parent::of(checkpoint, mesh_.is_torus), first, last);
        });
    }

    void resume(const comm::Communicator& ranks, const io::CheckpointReader& checkpoint) override {
        if (checkpoint.number("mesh.cells") != mesh_.size())
            throw InputError(
                "{}: has {} cells in a plane, but this build meshes the case with {}; start a new run from it with "
                "--from",
                checkpoint.path().string(), checkpoint.number("mesh.cells"), mesh_.size());
        prepare(ranks);
        plasma_->resume(checkpoint);
        if (model_.steady) steady_.emplace(model_, *grid_, *plasma_).resume(checkpoint);
        if (averages_) averages_->resume(checkpoint);
    }

    void save(io::CheckpointWriter& checkpoint) override {
        InitialState::save_mesh(checkpoint, *grid_);
        plasma_->save(checkpoint);
        if (steady_) steady_->save(checkpoint);
        if (averages_) averages_->save(checkpoint);
    }

    std::vector<exec::FieldInfo> fields() const override {
        std::vector<exec::FieldInfo> infos;
        infos.reserve(shown_.size());
        for (const ShownField& field : shown_) infos.push_back(field.info);
        return infos;
    }

    std::int64_t cells() const override { return std::int64_t{mesh_.size()} * mesh_.planes; }

    std::vector<std::string> integral_names() const override {
        auto names = balance_names(model_);
        names.emplace_back("retried_steps");
        if (mesh_.planes > 1) names.emplace_back("fluctuation");
        if (model_.steady) names.insert(names.end(), {"imbalance", "pseudo_step"});
        return names;
    }

    std::vector<std::string> logged_integrals() const override {
        if (mesh_.planes > 1) return {"wall_power", "fluctuation"};
        if (model_.steady) return {"wall_power", "imbalance"};
        return {"wall_power"};
    }

    std::vector<double> integrals() override {
        auto values = plasma_->balance();
        values.push_back(plasma_->retries());
        if (mesh_.planes > 1) values.push_back(density_fluctuation(plasma_->stage(), grid_->ranks()));
        if (steady_) values.insert(values.end(), {steady_->imbalance(), steady_->step()});
        return values;
    }

    std::map<std::string, double> results() override {
        auto results = Profiles(*grid_, plasma_->stage(), shown_).results();
        if (std::ranges::any_of(model_.species, [](const Species& kind) { return kind.ladder.has_files(); }))
            results["clamped_cells"] = count_clamped_cells();
        if (steady_)
            results["converged"] = steady_->has_converged() ? 1 : 0;
        else
            results.merge(plasma_->solver_results());
        results["retried_steps"] = plasma_->retries();
        // The assumption is that of tokamak::Equilibrium: phi runs anticlockwise, seen from above.
        if (mesh_.is_torus) results["ion_drift_direction"] = mesh_.cells.front().corners[0].toroidal_field > 0 ? 1 : -1;
        if (mesh_.is_torus && mesh_.planes > 1) results["planes_per_cell"] = planes_per_cell(mesh_);
        return results;
    }

    void add_probe(const config::Section& probe) override {
        auto at = probe.numbers("at");
        if (at.size() != 2 && at.size() != 3)
            probe.refuse("at", "needs R and Z, or x and y, and may have phi or z after them");
        at.resize(3, mesh_.first_plane);
        const int cell = mesh_.cell_at({at[0], at[1]});
        if (cell < 0) probe.refuse("at", "lies outside the plasma's cells");
        const double turns = (at[2] - mesh_.first_plane) / (mesh_.plane_step * mesh_.planes);
        probes_.push_back({cell, static_cast<int>((turns - std::floor(turns)) * mesh_.planes) % mesh_.planes});
    }

    std::vector<double> probe_values() override {
        std::vector<double> values;
        for (const auto [cell, plane] : probes_)
            for (const ShownField& field : shown_) {
                double& value = values.emplace_back(-exec::infinity);
                if (const int row = grid_->own_row(cell); row >= 0)
                    exec::download(&value, &field.in(plasma_->stage())(row * mesh_.planes + plane), sizeof value);
                value *= field.factor;
            }
        grid_->ranks().max_each(values);
        return values;
    }

    run::SnapshotStager add_output(const config::Section& output, const std::vector<int>& fields) override {
        std::vector<int> planes(mesh_.planes);
        std::iota(planes.begin(), planes.end(), 0);
        if (output.has("planes")) {
            const auto given = output.numbers("planes");
            planes.assign(given.begin(), given.end());
            if (planes.empty() || planes.back() >= mesh_.planes ||
                std::ranges::adjacent_find(planes, std::greater_equal{}) != planes.end())
                output.refuse("planes", fmt::format("needs rising numbers from 0 to {}", mesh_.planes - 1));
        }
        std::vector<ShownField> chosen;
        chosen.reserve(fields.size());
        for (const int index : fields) chosen.push_back(shown_[index]);
        return [this, chosen, planes, storage = run::read_storage(output)](const io::SnapshotInfo& info) {
            return stage_snapshot(*grid_, plasma_->stage(), Profiles(*grid_, plasma_->stage(), shown_), chosen, planes,
                                  averages_ ? &*averages_ : nullptr, storage, info);
        };
    }

    void check() const override {
        model_.check_faces(mesh_);
        for (int first = 0; first < mesh_.size(); first += 1024)
            initial_.from_formulas(first, std::min(first + 1024, mesh_.size()));
    }

    run::Estimate estimate(int ranks) const override {
        const auto starts = mesh_.partition(ranks);
        int most = 0;
        for (int rank = 0; rank < ranks; ++rank) most = std::max(most, starts[rank + 1] - starts[rank]);
        int most_ranks = 0;
        for (int n = 0; n < mesh_.surfaces(); ++n)
            most_ranks += std::max(1, (mesh_.surface_starts[n + 1] - mesh_.surface_starts[n]) / Mesh::least_piece);
        const auto all = static_cast<double>(cells());
        // Counted from the arrays of each system and of its factors.
        const Physics& physics = model_.physics;
        const double bytes_a_cell = 1900 + (physics.currents ? 1700 : 0) +
                                    (physics.neutrals ? 1500.0 * static_cast<double>(model_.species.size()) : 0) +
                                    (model_.filter_width > 0 ? 1100 : 0) +
                                    (physics.is_mixed ? 1100.0 * model_.species.ions() : 0) +
                                    (physics.induction ? 4000 : 0);
        // Kinetic neutrals see all the cells on every rank. The steady state's factors are shared out.
        const double unknowns = 4 + 3.0 * model_.species.ions();
        const double more_bytes = all * ((physics.kinetic ? 300.0 * static_cast<double>(model_.species.size()) : 0) +
                                         (model_.steady ? 2000 * unknowns * unknowns / ranks : 0));
        return {
            .decomposition =
                fmt::format("{} flux surfaces of {} cells in all, in {} plane(s); at most {} of those cells a rank",
                            mesh_.surfaces(), mesh_.size(), mesh_.planes, most),
            .cells = all,
            .most_ranks = most_ranks,
            .memory_per_rank = bytes_a_cell * most * mesh_.planes + more_bytes,
            .checkpoint_size = all * sizeof(double) * static_cast<double>(model_.stored_fields().size()) * model_.order,
            .snapshot_size_per_field = all * sizeof(double),
            .size_key = size_key_,
            .caveat = describe_pitch(mesh_)};
    }

private:
    /// The cells of a plane whose mean plasma lies outside the table of a rate file.
    double count_clamped_cells() const {
        const auto mean = [&](int which) {
            return plane_means(plasma_->stage().next[which], 0, grid_->layout().rows(), mesh_.planes);
        };
        const auto te = mean(field::electron_temperature);
        const auto ne = mean(field::density);
        std::int64_t count = 0;
        for (std::size_t n = 0; n < te.size(); ++n)
            count += std::ranges::all_of(model_.species,
                                         [&](const Species& kind) { return kind.ladder.covers(te[n], ne[n]); })
                         ? 0
                         : 1;
        return static_cast<double>(grid_->ranks().sum(count));
    }

    void prepare(const comm::Communicator& ranks) {
        model_.check_faces(mesh_);
        plasma_.emplace(model_, grid_.emplace(mesh_, model_.face_rules(), ranks));
        if (const auto keys = settings_.table("averages"); keys.has("start")) averages_.emplace(keys, shown_, *grid_);
    }

    template <class Make>
    void begin(const comm::Communicator& ranks, double time, bool is_potential_given, const Make& make_values) {
        prepare(ranks);
        InitialState::FieldValues values;
        ranks.together(
            [&] { values = make_values(grid_->layout().first(), grid_->layout().first() + grid_->layout().rows()); });
        plasma_->begin(values, time, model_.physics.currents && mesh_.is_torus && !is_potential_given);
        if (model_.steady) steady_.emplace(model_, *grid_, *plasma_);
    }

    config::Case& settings_;
    std::string size_key_;
    Mesh mesh_;
    Model model_;
    InitialState initial_;
    std::vector<ShownField> shown_;
    std::vector<std::array<int, 2>> probes_;  // cell and plane

    std::optional<Grid> grid_;
    std::optional<Plasma> plasma_;
    std::optional<Averages> averages_;
    std::optional<Steady> steady_;
};

class EdgeKind : public run::SolverKind {
public:
    void declare_keys(config::Schema& schema) const override {
        schema.repeated.insert({"species", "radiator", "puff", "segment"});
        schema.add(
            {{.path = "mesh.cells",
              .type = config::Type::integer,
              .help = "Across the flux surfaces, along them, and planes. Cells behind the wall are then dropped.",
              .fallback = "[24, 64, 1]",
              .shape = config::Shape::list,
              .range = {1, 1e6},
              .fixed = true}});
        for (const auto& keys : {tokamak::equilibrium_keys(), tokamak_keys(), slab_keys(), InitialState::keys(),
                                 SpeciesList::keys(), radiator_keys(), Model::keys()})
            schema.add(keys);
        schema.add(
            {{.path = "averages.start",
              .help =
                  "From this time on, each field's mean, deviation and skewness are summed over time and the planes.",
              .unit = "s",
              .range = {.least = 0}},
             {.path = "output.planes",
              .type = config::Type::integer,
              .help = "Those that it holds, counted from 0. Default: all.",
              .shape = config::Shape::list,
              .range = {0, 1e6}}});
    }

    std::unique_ptr<run::Solver> make(config::Case& settings) const override {
        return std::make_unique<Edge>(settings);
    }
};

const run::Solvers::Entry<EdgeKind> kind{"edge"};

}  // namespace
}  // namespace flumen::edge
