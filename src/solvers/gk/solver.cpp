#include "solvers/gk/solver.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "run/checkpoint_keys.hpp"
#include "run/storage_keys.hpp"
#include "solvers/gk/output/snapshot.hpp"
#include "solvers/gk/output/tables.hpp"
#include "solvers/gk/parent.hpp"

namespace flumen::gk {
namespace {

constexpr int probed_moments = 4;

int nearest_active_point(const Plane& plane, Point at) {
    return std::ranges::min(plane.active, {}, [&](int point) {
        return std::pair(length(Point{plane.places[point].x, plane.places[point].y} - at), point);
    });
}

/// The keys that decide on the mesh.
std::map<std::string, std::string> mesh_keys(std::map<std::string, std::string> keys) {
    std::erase_if(keys, [](const auto& entry) {
        return std::ranges::none_of(std::array{"geometry.", "mesh.", "equilibrium.", "harmonic", "units."},
                                    [&](const char* table) { return entry.first.starts_with(table); });
    });
    return keys;
}

}  // namespace

Gyrokinetics::Gyrokinetics(config::Case& settings)
    : settings_(settings),
      geometry_(Geometry::read(settings)),
      survey_(*geometry_),
      model_(settings, *geometry_, survey_) {
    const auto parallel = settings.table("parallel");
    const auto parts = parallel.numbers("split");
    if (parts.size() != axis::count) parallel.refuse("split", "needs four numbers: planes, v, mu and species");
    std::ranges::copy(parts, wanted_split_.begin());
    if (model_.spectrum.is_used() && (parts[axis::velocity] > 1 || parts[axis::moment] > 1))
        parallel.refuse("split", "cannot part velocity.moments: ranks share only the planes and the species");
    if (settings.table("mode").has("phase") && model_.solves_potential) mode_.emplace(settings.table("mode"));
}

AxisCounts Gyrokinetics::sizes() const {
    return {geometry_->planes, model_.v_points, model_.mu_points, static_cast<int>(model_.species.size())};
}

AxisCounts Gyrokinetics::splittable_sizes() const {
    AxisCounts all = sizes();
    if (model_.spectrum.is_used()) all[axis::velocity] = 2;  // which one rank takes
    return all;
}

AxisCounts Gyrokinetics::split_for(int ranks) const {
    return choose_split(splittable_sizes(), wanted_split_, ranks, settings_.table("parallel").place("split"));
}

void Gyrokinetics::prepare(const comm::Communicator& ranks, const io::CheckpointReader* stored_mesh) {
    mesh_.emplace(*geometry_, split_.emplace(ranks, sizes(), split_for(ranks.size())), stored_mesh);
    plasma_.emplace(model_, *mesh_);
    if (mode_) mode_->place_on(*mesh_);
    for (Probe& probe : probes_)
        if (const Range own = split_->own(axis::plane); own.holds(probe.plane))
            probe.spot = mesh_->view().spot(probe.plane - own.first,
                                            nearest_active_point(mesh_->plane(probe.plane - own.first), probe.at));
}

void Gyrokinetics::begin(double time, const std::function<void(Plasma&)>& replace) {
    plasma_->start(time, replace);
    totals_.emplace(*plasma_, *mesh_);
    if (mode_) mode_->record(plasma_->stage(), time);
}

void Gyrokinetics::start(const comm::Communicator& ranks) {
    prepare(ranks, nullptr);
    begin(0, {});
}

void Gyrokinetics::start_from(const comm::Communicator& ranks, const io::CheckpointReader& checkpoint) {
    prepare(ranks,
            mesh_keys(checkpoint.manifest().fixed_keys) == mesh_keys(settings_.fixed_values()) ? &checkpoint : nullptr);
    begin(checkpoint.manifest().time, [&](Plasma& plasma) { take_from_parent(checkpoint, plasma, model_, *mesh_); });
}

void Gyrokinetics::resume(const comm::Communicator& ranks, const io::CheckpointReader& checkpoint) {
    prepare(ranks, &checkpoint);
    plasma_->resume(checkpoint);
    totals_.emplace(*plasma_, *mesh_).resume(checkpoint);
    if (mode_) mode_->resume(checkpoint);
}

void Gyrokinetics::save(io::CheckpointWriter& checkpoint) {
    mesh_->save(checkpoint);
    plasma_->save(checkpoint);
    totals_->save(checkpoint);
    if (mode_) mode_->save(checkpoint);
    save_for_children(checkpoint, *plasma_, model_, *mesh_);
}

void Gyrokinetics::advance(const run::Clock& clock, double dt) {
    plasma_->advance(clock.time, dt);
    if (mode_) mode_->record(plasma_->stage(), clock.time + dt);
}

std::vector<exec::FieldInfo> Gyrokinetics::fields() const { return shown_fields(model_); }
std::vector<exec::FieldInfo> Gyrokinetics::probe_fields() const { return shown_fields(model_, probed_moments); }

std::vector<std::string> Gyrokinetics::integral_names() const {
    auto names = Totals::names(model_);
    if (mode_) names.insert(names.end(), {"mode_real", "mode_imaginary"});
    return names;
}

std::vector<double> Gyrokinetics::integrals() {
    auto values = totals_->values();
    if (mode_) {
        const auto amplitude = mode_->amplitude(plasma_->stage());
        values.insert(values.end(), {amplitude.real(), amplitude.imag()});
    }
    return values;
}

void Gyrokinetics::add_probe(const config::Section& probe) {
    auto at = probe.numbers("at");
    if (at.size() != 2 && at.size() != 3)
        probe.refuse("at", "needs R and Z, or x and y, and may have phi or z after them");
    at.resize(3, geometry_->first_z);
    const double turns = (at[2] - geometry_->first_z) / geometry_->period;
    const int plane =
        static_cast<int>(std::lround((turns - std::floor(turns)) * geometry_->planes)) % geometry_->planes;
    const Lattice& lattice = geometry_->lattice;
    const Point cells{(at[0] - lattice.origin.r) / lattice.spacing.r + 0.5,
                      (at[1] - lattice.origin.z) / lattice.spacing.z + 0.5};
    if (cells.r < 0 || cells.z < 0 || cells.r > lattice.cells[0] || cells.z > lattice.cells[1] ||
        !geometry_->contains({at[0], at[1]}, geometry_->z_of(plane)))
        probe.refuse("at", "lies outside the plasma");
    probes_.push_back({{at[0], at[1]}, plane});
}

std::vector<double> Gyrokinetics::probe_values() {
    std::vector<double> values;
    for (const Probe& probe : probes_) {
        const auto own =
            probe.spot ? values_at(*plasma_, model_, *mesh_, *probe.spot) : std::vector<double>(probe_fields().size());
        values.insert(values.end(), own.begin(), own.end());
    }
    sum_on_host(split_->same_velocities(), values);
    return values;
}

run::SnapshotStager Gyrokinetics::add_output(const config::Section& output, const std::vector<int>& fields) {
    SnapshotContent content{fields, output.flag("trapped"), output.text("format") == "bp5", {}};
    if (content.as_bp5) content.layout = run::bp5_layout(output);
    if (!content.as_bp5) content.storage = run::read_storage(output);
    return [this, content](const io::SnapshotInfo& info) {
        return stage_snapshot(*plasma_, model_, *mesh_, content, info);
    };
}

std::map<std::string, double> Gyrokinetics::results() {
    auto results = plasma_->fields().mean_iterations();
    if (mode_) results.merge(mode_->results());
    results["delta"] = model_.coefficients.delta;
    if (model_.coefficients.beta > 0) results["beta"] = model_.coefficients.beta;
    return results;
}

std::map<std::string, std::string> Gyrokinetics::tables() {
    std::optional<Spot> cut = probes_.empty() ? std::nullopt : probes_.front().spot;
    if (probes_.empty() && mesh_->view().first_plane == 0)
        cut = mesh_->view().spot(0, mesh_->plane(0).active[mesh_->plane(0).active.size() / 2]);
    return {{"profiles.csv", profile_table(*plasma_, model_, *mesh_)},
            {"velocity_cut.csv", velocity_table(*plasma_, model_, *mesh_, cut)}};
}

run::Estimate Gyrokinetics::estimate(int ranks) const {
    const AxisCounts parts = split_for(ranks);
    AxisCounts most{};
    std::int64_t most_ranks = 1;
    for (int which = 0; which < axis::count; ++which) {
        most[which] = (sizes()[which] + parts[which] - 1) / parts[which];
        most_ranks *= most_parts(splittable_sizes())[which];
    }
    const double points = survey_.points_per_plane + survey_.ghosts_per_plane;
    const double own_points = points * most[axis::plane];
    const auto halo = [&](int which, double rows) { return parts[which] > 1 ? 2 * rows / most[which] : 0; };
    const double arrays = Distribution::arrays + (model_.steady_background ? 1 : 0) + halo(axis::plane, 4) +
                          halo(axis::velocity, 4) + halo(axis::moment, 2);
    // Of the mesh, the fields, their solver and the moments, counted from their arrays.
    const double bytes_a_point =
        1200 + 120.0 * sizes()[axis::species] + (model_.gas ? (Neutrals::arrays + 2.0) * sizeof(double) : 0);
    const double columns = std::min<double>(Columns::most_values, own_points * static_cast<double>(values_a_point())) *
                           sizeof(double) *
                           ((model_.has_landau_form() ? Landau::buffers : 0) + (geometry_->blocks() > 1 ? 1 : 0));
    const double memory = columns + own_points * (bytes_a_point + arrays * sizeof(double) * most[axis::velocity] *
                                                                      most[axis::moment] * most[axis::species]);
    const auto mesh = settings_.table("mesh");
    const std::string size_key = mesh.place(mesh.has("cells") ? "cells" : "spacing");
    // Moments are summed over ranks, and halos sent, with counts of 32 bits.
    if (own_points * most[axis::species] * std::max(most[axis::moment], moment::with_lbd * parts[axis::species]) >
        std::numeric_limits<int>::max())
        throw InputError("{}: the mesh is too large: {:.3g} points on a rank. Use more ranks in planes.", size_key,
                         own_points);
    const std::string axes = model_.spectrum.is_used()
                                 ? fmt::format("planes, moments and species are {} x ({} x {}) x {}, split {} x 1 x {}",
                                               geometry_->planes, model_.spectrum.hermite, model_.spectrum.laguerre,
                                               model_.species.size(), parts[axis::plane], parts[axis::species])
                                 : fmt::format("planes, v, mu and species are {}, split {}", fmt::join(sizes(), " x "),
                                               fmt::join(parts, " x "));
    const double all_points = survey_.points_per_plane * geometry_->planes;
    return {.decomposition = fmt::format("about {:.0f} points a plane; {}", survey_.points_per_plane, axes),
            .cells = all_points * static_cast<double>(values_a_point()),
            .most_ranks = most_ranks,
            .memory_per_rank = memory,
            .checkpoint_size = points * geometry_->planes * sizeof(double) * static_cast<double>(values_a_point() + 20),
            .snapshot_size_per_field = all_points * sizeof(double),
            .size_key = size_key,
            .caveat =
                "The profiles were checked at a sample of the points; a run checks them at all, and traces the field "
                "lines."};
}

void Gyrokinetics::check() const {
    const auto require = [&](const config::Formula& formula, const std::string& key, double least) {
        for (const Variables& at : survey_.samples)
            if (const double value = formula(at.items); !(value > least && std::isfinite(value)))
                throw InputError("{} is {:.4g} at {}", key, value, geometry_->describe({at[0], at[1]}, at[2]));
    };
    for (const Source& source : model_.sources) require(source.shape.formula, source.shape.place, -HUGE_VAL);
    if (const auto& gas = model_.gas) {
        require(gas->density.formula, gas->density.place, below_zero);
        if (gas->temperature) require(gas->temperature->formula, gas->temperature->place, 0);
        if (gas->puff_shape) require(gas->puff_shape->formula, gas->puff_shape->place, below_zero);
    }
    for (const auto* profile : {&model_.applied_potential, &model_.applied_a, &model_.boltzmann_temperature})
        if (*profile)
            require((*profile)->formula, (*profile)->place, profile == &model_.boltzmann_temperature ? 0 : -HUGE_VAL);
}

namespace {

class GyrokineticsKind : public run::SolverKind {
public:
    void declare_keys(config::Schema& schema) const override {
        using config::Type;
        schema.repeated.insert({"species", "source", "harmonic"});
        for (const auto& keys : {Geometry::keys(), Model::keys(), Mode::keys()}) schema.add(keys);
        schema.add({{.path = "parallel.split",
                     .type = Type::integer,
                     .help = "Ranks along the planes, v, mu and the species. Zeros are chosen to suit the job.",
                     .fallback = "[0, 0, 0, 0]",
                     .shape = config::Shape::list,
                     .range = {0, 1e6}},
                    {.path = "output.trapped",
                     .type = Type::flag,
                     .help = "The moments are those of the trapped particles alone.",
                     .fallback = "false"},
                    {.path = "output.format",
                     .type = Type::choice,
                     .help = "ParaView opens the first. The second has the same arrays, and scales further.",
                     .fallback = "\"vtkhdf\"",
                     .choices = {"vtkhdf", "bp5"}}});
        schema.add(run::bp5_keys("output"));
    }

    std::unique_ptr<run::Solver> make(config::Case& settings) const override {
        return std::make_unique<Gyrokinetics>(settings);
    }
};

const run::Solvers::Entry<GyrokineticsKind> entry{"gk"};

}  // namespace
}  // namespace flumen::gk
