#include "solvers/les/turbines/disks.hpp"

#include "exec/for_each_in_box.hpp"
#include "exec/formula_set.hpp"
#include "solvers/les/turbines/indicator.hpp"
#include "solvers/les/turbines/vectors.hpp"

namespace flumen::les {
namespace detail {

struct DiskShape {
    Real3 centre;
    double area, half_thickness;
    double axial_scale;  // √6/δ
    double axial_reach, radial_reach;
    double least_indicator;
    int first_factor;
    double factors_per_length;
    double spill;  // 1 - M if the disk's velocity is corrected for the filter, else 0
    double averaging_time;
    double swirl_share;  // 1 over the tip-speed ratio, or 0
    Int3 first_cell;     // of a box around the reach
    Int3 cells;

    FLUMEN_INLINE double axial_factor(double x) const {
        return (std::erf(axial_scale * (x + half_thickness)) - std::erf(axial_scale * (x - half_thickness))) /
               (4 * half_thickness);
    }
};

struct DiskState {
    Real3 normal;     // into the wind
    double velocity;  // ud along the normal, corrected and filtered in time
    double thrust;    // on the fluid along the normal, over its density
    double weight;    // the indicator's integral on the grid; 0 if the filter is to start from its first sample
};

/// The indicator's integral, and that of its product with the normal velocity.
struct DiskSums {
    double weight, flux;
};

struct DisksView {
    const DiskShape* shapes;
    const RadialFactor* factors;
    DiskState* states;

    /// Before it is normalised. `swirl`, if given, gets the like of it along the azimuth.
    FLUMEN_INLINE double indicator(int disk, const Real3& offset, Real3* swirl = nullptr) const {
        const DiskShape& shape = shapes[disk];
        const Real3& normal = states[disk].normal;
        const double axial = inner(offset, normal);
        if (std::fabs(axial) > shape.axial_reach) return 0;
        const double radius = std::sqrt(larger(0.0, inner(offset, offset) - axial * axial));
        if (radius > shape.radial_reach) return 0;
        const double place = radius * shape.factors_per_length;
        const RadialFactor* near = factors + shape.first_factor + static_cast<int>(place);
        const double outer = place - std::floor(place), along = shape.axial_factor(axial);
        const double value = along * ((1 - outer) * near[0].thrust + outer * near[1].thrust);
        if (value <= shape.least_indicator) return 0;
        if (swirl != nullptr && radius > 0)
            *swirl =
                scaled(along * ((1 - outer) * near[0].swirl + outer * near[1].swirl) / radius, cross(normal, offset));
        return value;
    }

    FLUMEN_INLINE Real3 force(int disk, const Real3& offset) const {
        Real3 swirl{};
        const double value = indicator(disk, offset, &swirl);
        if (value == 0) return {};
        const DiskState& state = states[disk];
        return scaled(state.thrust / state.weight,
                      plus(scaled(value, state.normal), scaled(shapes[disk].swirl_share, swirl)));
    }
};

enum DiskFormula : std::uint8_t { yaw, tilt, thrust_coefficient, disk_formulas };

class Disks : public TurbineModel {
public:
    Disks(config::Case& settings, const Flow& flow, std::set<std::string>& taken) : flow_(flow) {
        for (const auto& group : settings.entries("disks")) {
            density_ = settings.table("fluid").number("density");
            read_group(group, read_placement(group, {flow.grid.lx, flow.grid.ly, flow.grid.lz}, taken));
        }
    }

    std::vector<std::string> reading_names() const override { return {"velocity", "thrust", "power"}; }

    void start(const comm::Communicator& ranks) override {
        exchange_.emplace(ranks);
        shapes_.upload(host_shapes_);
        factors_.upload(host_factors_);
        // In LESGO's units the filter starts from one friction velocity. In others that means nothing.
        const double one = flow_.scales.given ? 1 : 0;
        states_.upload(std::vector<DiskState>(names_.size(), {{-1, 0, 0}, -one, 0, one}));
        row_sums_.resize(names_.size() * most_cells_[2] * most_cells_[1]);
        plane_sums_.resize(names_.size() * most_cells_[2]);
        footprint_.build(flow_.grid, reaches_);
        formulas_.view();
    }

    void respond(const Step& step, const RotorZone& zone, double* powers) override {
        const DisksView disks = view();
        const exec::FormulaView formulas = formulas_.view();
        exec::for_each("disks.turn", states_.count(), [=] FLUMEN_DEVICE(int disk) {
            const double turn = degree * formulas(disk_formulas * disk + yaw, &step.time);
            const double lean = degree * formulas(disk_formulas * disk + tilt, &step.time);
            disks.states[disk].normal = {-std::cos(turn) * std::cos(lean), -std::sin(turn) * std::cos(lean),
                                         std::sin(lean)};
        });
        sum_over_planes(zone);
        const DiskSums* plane_sums = plane_sums_.data();
        const int planes = most_cells_[2];
        const double volume = zone.grid.dx * zone.grid.dy * zone.grid.dz, watts = newtons() * flow_.scales.velocity;
        exec::for_each("disks.thrust", states_.count(), [=] FLUMEN_DEVICE(int disk) {
            const DiskSums sums = total(plane_sums + disk * planes, planes);
            const DiskShape& shape = disks.shapes[disk];
            DiskState& state = disks.states[disk];
            const double coefficient = formulas(disk_formulas * disk + thrust_coefficient, &step.time);
            const double velocity = sums.flux / sums.weight / (1 + coefficient * shape.spill / 4);
            state.velocity +=
                (state.weight > 0 ? step.dt / (shape.averaging_time + step.dt) : 1) * (velocity - state.velocity);
            state.thrust = -0.5 * coefficient * std::fabs(state.velocity) * state.velocity * shape.area;
            state.weight = sums.weight * volume;
            powers[disk] = -watts * state.thrust * state.velocity;
        });
    }

    /// Row by row and plane by plane, so that no rank count changes the order of the sums.
    void sum_over_planes(const RotorZone& zone) {
        const DisksView disks = view();
        const int planes = most_cells_[2], rows = most_cells_[1];
        DiskSums* row_sums = row_sums_.data();
        exec::for_each_in_box(
            "disks.sample", states_.count(), planes, rows, [=] FLUMEN_DEVICE(int disk, int plane, int row) {
                const Grid& grid = zone.grid;
                const DiskShape& shape = disks.shapes[disk];
                const int k = shape.first_cell[2] + plane, j = shape.first_cell[1] + row;
                DiskSums sums{};
                const bool is_here = zone.planes.holds(k) && plane < shape.cells[2] && row < shape.cells[1];
                for (int i = shape.first_cell[0]; is_here && i < shape.first_cell[0] + shape.cells[0]; ++i) {
                    const double weight = disks.indicator(
                        disk, offset_from(grid, shape.centre, i * grid.dx, j * grid.dy, grid.centre_height(k)));
                    if (weight == 0) continue;
                    const int site = grid.site(wrapped(i, grid.nx), wrapped(j, grid.ny));
                    sums.weight += weight;
                    sums.flux +=
                        weight * inner(disks.states[disk].normal,
                                       {zone.fields[0](k, site), zone.fields[1](k, site), zone.fields[2](k, site)});
                }
                row_sums[(disk * planes + plane) * rows + row] = sums;
            });
        DiskSums* plane_sums = plane_sums_.data();
        exec::for_each("disks.planes", plane_sums_.count(),
                       [=] FLUMEN_DEVICE(int n) { plane_sums[n] = total(row_sums + n * rows, rows); });
        exchange_->sum_each(&plane_sums->weight, 2 * plane_sums_.count());
    }

    void add_forces(const RotorZone& zone) const override {
        const DisksView disks = view();
        const Footprint::Column* columns = footprint_.columns().data();
        const int* listed = footprint_.turbines();
        exec::for_each_in_box("disks.spread", zone.planes.count(), 1, footprint_.columns().count(),
                              [=] FLUMEN_DEVICE(int plane, int, int n) {
                                  const Grid& grid = zone.grid;
                                  const Footprint::Column column = columns[n];
                                  const int k = zone.planes.first + plane;
                                  Real3 sum{};
                                  for (int entry = column.first; entry < column.end; ++entry) {
                                      const int disk = listed[entry];
                                      const Real3 offset =
                                          offset_from(grid, disks.shapes[disk].centre, column.i * grid.dx,
                                                      column.j * grid.dy, grid.centre_height(k));
                                      const Real3 here = disks.force(disk, offset),
                                                  below = disks.force(disk, plus(offset, {0, 0, -grid.dz}));
                                      sum = plus(sum, {here[0], here[1], (below[2] + here[2]) / 2});
                                  }
                                  for (int axis = 0; axis < 3; ++axis)
                                      zone.fields[axis](k, grid.site(column.i, column.j)) += sum[axis];
                              });
    }

    std::vector<double> readings() const override {
        std::vector<double> values;
        for (const auto& state : states_.download())
            values.insert(values.end(), {-state.velocity, newtons() * state.thrust,
                                         -newtons() * flow_.scales.velocity * state.thrust * state.velocity});
        return values;
    }

    void save(io::CheckpointWriter& checkpoint, bool is_root) const override {
        save_states(checkpoint, "disks", names_, states_, is_root);
    }
    void load(const io::CheckpointReader& checkpoint) override { load_shared(checkpoint, "disks", states_); }
    void inherit(const io::CheckpointReader& checkpoint) override {
        inherit_states(checkpoint, "disks", names_, states_,
                       [](std::size_t, DiskState& state, const DiskState& saved) { state = saved; });
    }

private:
    FLUMEN_INLINE static DiskSums total(const DiskSums* parts, int count) {
        DiskSums sums{};
        for (int n = 0; n < count; ++n) sums = {sums.weight + parts[n].weight, sums.flux + parts[n].flux};
        return sums;
    }

    DisksView view() const { return {shapes_.data(), factors_.data(), const_cast<DiskState*>(states_.data())}; }
    /// For a unit of thrust over density.
    double newtons() const { return density_ * std::pow(flow_.scales.velocity * flow_.scales.length, 2); }

    void read_group(const config::Section& group, const Placement& placement);
    void add_disk(DiskShape shape, const RadialProfile& profile, double cutoff);

    const Flow& flow_;
    double density_ = 0;
    exec::FormulaSet formulas_;
    std::vector<DiskShape> host_shapes_;
    std::vector<RadialFactor> host_factors_;
    Int3 most_cells_{};

    std::optional<comm::Exchange> exchange_;
    Footprint footprint_;
    exec::Array<DiskShape> shapes_;
    exec::Array<RadialFactor> factors_;
    exec::Array<DiskState> states_;
    exec::Array<DiskSums> row_sums_, plane_sums_;
};

void Disks::read_group(const config::Section& group, const Placement& placement) {
    const Grid& grid = flow_.grid;
    const double diagonal = std::hypot(grid.dx, grid.dy, grid.dz);
    const auto diameters = placement.numbers(group, "diameter"), thicknesses = placement.numbers(group, "thickness");
    const std::array formulas{placement.formulas(group, "yaw"), placement.formulas(group, "tilt"),
                              placement.formulas(group, "thrust_coefficient")};
    std::map<double, std::pair<RadialProfile, int>> profiles;  // by diameter, with their place among the factors
    for (std::size_t n = 0; n < diameters.size(); ++n) {
        if (!(diameters[n] > 0)) throw InputError("{}: the diameter must be above 0", placement.file->place(n));
        const double radius = diameters[n] / 2;
        Reach{placement.positions[n], radius}.require_room(grid, group, "diameter", placement.names[n]);
        if (!profiles.contains(radius)) {
            const RadialProfile profile(radius, group.number("radial_filter") * diagonal);
            profiles.try_emplace(radius, profile, host_factors_.size());
            host_factors_.insert(host_factors_.end(), profile.factors.begin(), profile.factors.end());
        }
        const auto& [profile, first_factor] = profiles.at(radius);
        DiskShape shape{};
        shape.centre = placement.positions[n];
        shape.area = std::numbers::pi * radius * radius;
        shape.half_thickness = std::max(thicknesses[n], 1.01 * grid.dx) / 2;
        shape.axial_scale = std::sqrt(6.0) / (group.number("axial_filter") * diagonal);
        shape.first_factor = first_factor;
        shape.spill = group.flag("filter_correction") ? 1 - profile.concentration : 0;
        shape.averaging_time = group.number("averaging_time");
        shape.swirl_share = group.has("tip_speed_ratio") ? 1 / group.number("tip_speed_ratio") : 0;
        add_disk(shape, profile, group.number("cutoff"));
        reaches_.back().require_room(grid, group, "diameter", names_.emplace_back(placement.names[n]));
        for (const auto& list : formulas) formulas_.add(list[n]);
    }
}

void Disks::add_disk(DiskShape shape, const RadialProfile& profile, double cutoff) {
    const Grid& grid = flow_.grid;
    shape.factors_per_length = 1 / profile.spacing;
    shape.least_indicator = cutoff * shape.axial_factor(0) * profile.factors[0].thrust;
    int point = 0;
    while (point < RadialProfile::points - 2 && profile.factors[point].thrust > cutoff * profile.factors[0].thrust)
        ++point;
    shape.radial_reach = point * profile.spacing;
    shape.axial_reach = shape.half_thickness;
    while (shape.axial_factor(shape.axial_reach) > cutoff * shape.axial_factor(0))
        shape.axial_reach += 0.05 / shape.axial_scale;

    const Reach reach{shape.centre, std::hypot(shape.radial_reach, shape.axial_reach)};
    const Real3 spacing{grid.dx, grid.dy};
    for (int axis = 0; axis < 2; ++axis) {
        shape.first_cell[axis] = static_cast<int>(std::ceil((shape.centre[axis] - reach.radius) / spacing[axis]));
        shape.cells[axis] = static_cast<int>(std::floor((shape.centre[axis] + reach.radius) / spacing[axis])) + 1 -
                            shape.first_cell[axis];
    }
    shape.first_cell[2] = reach.cells(grid).first;
    shape.cells[2] = reach.cells(grid).count();
    for (int axis = 0; axis < 3; ++axis) most_cells_[axis] = std::max(most_cells_[axis], shape.cells[axis]);
    host_shapes_.push_back(shape);
    reaches_.push_back(reach);
}

}  // namespace detail

std::vector<config::Key> disk_keys() {
    using config::Shape;
    using config::Type;
    auto keys = placement_keys("disks", "length", "the hub's height");
    keys.insert(keys.end(),
                {
                    {.path = "disks.diameter",
                     .help = "A list key of a group takes one value for all, or one for each turbine.",
                     .unit = "length",
                     .shape = Shape::list,
                     .range = config::positive},
                    {.path = "disks.thickness",
                     .help = "It is raised to 1.01 cells along x.",
                     .fallback = "0",
                     .unit = "length",
                     .shape = Shape::list,
                     .range = {.least = 0}},
                    {.path = "disks.thrust_coefficient",
                     .type = Type::field,
                     .help = "C′T, which refers to the velocity at the disk.",
                     .fallback = "1.33",
                     .shape = Shape::list,
                     .variables = {"t"}},
                    {.path = "disks.yaw",
                     .type = Type::field,
                     .help = "Counterclockwise from facing -x.",
                     .fallback = "0",
                     .unit = "degrees",
                     .shape = Shape::list,
                     .variables = {"t"}},
                    {.path = "disks.tilt",
                     .type = Type::field,
                     .help = "Of the upwind normal, above the horizontal.",
                     .fallback = "0",
                     .unit = "degrees",
                     .shape = Shape::list,
                     .variables = {"t"}},
                    {.path = "disks.averaging_time",
                     .help = "Of the filter on the disk's velocity.",
                     .fallback = "0",
                     .unit = "time",
                     .range = {.least = 0}},
                    {.path = "disks.tip_speed_ratio",
                     .help = "If given, the disk also turns the wake.",
                     .range = config::positive},
                    {.path = "disks.axial_filter",
                     .help = "δ along the normal, in diagonals of a cell.",
                     .fallback = "1.5",
                     .range = {0.5, 100}},
                    {.path = "disks.radial_filter", .help = "δ across it.", .fallback = "1.5", .range = {0.5, 100}},
                    {.path = "disks.cutoff",
                     .help = "The indicator is cut where it falls to this share of its peak.",
                     .fallback = "0.01",
                     .range = {1e-9, 0.1}},
                    {.path = "disks.filter_correction",
                     .type = Type::flag,
                     .help = "Correct the velocity for the part of the indicator that spills beyond the disk.",
                     .fallback = "true"},
                });
    return keys;
}

std::unique_ptr<TurbineModel> read_disks(config::Case& settings, const Flow& flow, std::set<std::string>& names) {
    return std::make_unique<detail::Disks>(settings, flow, names);
}

}  // namespace flumen::les
