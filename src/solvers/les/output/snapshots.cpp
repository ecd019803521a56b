#include "solvers/les/output/snapshots.hpp"

#include <fmt/ranges.h>

#include "exec/for_each_in_box.hpp"
#include "io/staged_copy.hpp"
#include "io/vtkhdf.hpp"
#include "run/storage_keys.hpp"
#include "solvers/les/mesh/mesh_keys.hpp"

namespace flumen::les {
namespace detail {

struct FactorView {
    Sites values;  // none stands for 1
    bool in_rows, to_centres;

    FLUMEN_INLINE double operator()(const Grid& grid, int i, int j, int k) const {
        if (values.data == nullptr) return 1;
        const int n = in_rows ? j * grid.nx + i : grid.site(i, j);
        return to_centres ? (values(k, n) + values(k + 1, n)) / 2 : values(k, n);
    }
};

void add_term(const Grid& grid, Snapshots::Region region, Range planes, double weight, FactorView first,
              FactorView second, double* sums) {
    exec::for_each_in_box(
        "snapshot.term", planes.count(), region[1].count(), region[0].count(),
        [=] FLUMEN_DEVICE(int plane, int row, int column) {
            const int i = region[0].first + column, j = region[1].first + row, k = planes.first + plane;
            sums[(std::ptrdiff_t{k - region[2].first} * region[1].count() + row) * region[0].count() + column] +=
                weight * first(grid, i, j, k) * second(grid, i, j, k);
        });
}

}  // namespace detail

namespace {

std::size_t points_in(const Snapshots::Region& region) {
    return static_cast<std::size_t>(region[0].count()) * region[1].count() * region[2].count();
}

struct Image {
    Grid grid;
    Snapshots::Region region;
    std::vector<exec::FieldInfo> fields;
    io::StagedCopy values;  // field by field
    io::Storage storage;
    double averaged_time;

    io::fs::path write(const io::SnapshotInfo& info, const comm::Communicator& ranks) {
        const auto counts = [](Range range) { return static_cast<std::size_t>(range.count()); };
        const Range own = region[2].within(grid.slab);
        const io::Box box{{counts(region[2]), counts(region[1]), counts(region[0])},
                          {own.count() > 0 ? counts({region[2].first, own.first}) : 0, 0, 0},
                          {counts(own), counts(region[1]), counts(region[0])}};
        const std::vector origin{region[0].first * grid.dx, region[1].first * grid.dy,
                                 grid.centre_height(region[2].first)};
        const std::vector spacing{grid.dx, grid.dy, grid.dz};

        const std::vector<double> points(box.shape.rbegin(), box.shape.rend());
        const std::string description = info.describe(
            fields, {{"points", points}, {"origin", origin}, {"spacing", spacing}, {"averaged_time", {averaged_time}}});
        io::SnapshotFile file(info, "ImageData", description, storage, ranks);
        file.add_group("/VTKHDF/PointData");
        file.set_attribute<int>(
            "/VTKHDF", "WholeExtent",
            std::array{0, region[0].count() - 1, 0, region[1].count() - 1, 0, region[2].count() - 1});
        file.set_attribute<double>("/VTKHDF", "Origin", origin);
        file.set_attribute<double>("/VTKHDF", "Spacing", spacing);
        file.set_attribute<double>("/VTKHDF", "Direction", std::array<double, 9>{1, 0, 0, 0, 1, 0, 0, 0, 1});
        const double* fetched = values.fetch();
        for (std::size_t n = 0; n < fields.size(); ++n) {
            const std::string dataset = "/VTKHDF/PointData/" + fields[n].name;
            file.write_field(dataset, fields[n].unit, box, fetched + n * box.size());
            file.set_attribute(dataset, "staggering",
                               fields[n].name.ends_with("_face") ? "half a cell below the point" : "at the point");
        }
        return file.commit();
    }
};

/// The nearest points to the two corners.
Snapshots::Region read_region(const config::Section& output, const Grid& grid) {
    const Real3 size{grid.lx, grid.ly, grid.lz}, spacing{grid.dx, grid.dy, grid.dz};
    const Int3 counts{grid.nx, grid.ny, grid.nz};
    const Real3 lower = output.has("lower") ? read_point(output, "lower") : Real3{},
                upper = output.has("upper") ? read_point(output, "upper") : size;
    Snapshots::Region region{};
    for (int axis = 0; axis < 3; ++axis) {
        if (lower[axis] > upper[axis] || lower[axis] > size[axis] || upper[axis] < 0)
            output.refuse(output.has("lower") ? "lower" : "upper",
                          fmt::format("leaves nothing of the box along {}", "xyz"[axis]));
        const auto nearest = [&](double x) {
            return static_cast<int>(
                std::clamp(std::round(x / spacing[axis] - (axis == 2 ? 0.5 : 0)), 0.0, counts[axis] - 1.0));
        };
        region[axis] = {nearest(lower[axis]), nearest(upper[axis]) + 1};
    }
    return region;
}

}  // namespace

std::vector<config::Key> Snapshots::keys() {
    using config::Shape;
    return {{.path = "output.lower",
             .help = "Write only from the point nearest to this corner.",
             .unit = "length",
             .shape = Shape::list},
            {.path = "output.upper",
             .help = "Up to the point nearest to this one. Equal numbers on an axis give a plane.",
             .unit = "length",
             .shape = Shape::list}};
}

Snapshots::Snapshots(config::Case& settings, const Flow& flow, const Averages& averages)
    : flow_(flow), averages_(averages) {
    const std::string speed = flow.unit("m/s");
    const Quantity::Factor u{flow.u}, v{flow.v}, w{flow.w, true};
    quantities_ = {
        {{"u", speed}, {{1, u}}},
        {{"v", speed}, {{1, v}}},
        {{"w", speed}, {{1, w}}},
        {{"w_face", speed}, {{1, {flow.w}}}},
        {{"pressure", flow.unit("m2/s2")}, {{1, {flow.pressure}}, {-0.5, u, u}, {-0.5, v, v}, {-0.5, w, w}}}};
    if (flow.heat.is_on) quantities_.push_back({{"temperature", flow.unit("K")}, {{1, {flow.temperature}}}});
    if (flow.has_eddy_viscosity)
        quantities_.insert(quantities_.end(),
                           {{{"eddy_viscosity_face", flow.unit("m2/s")}, {{1, {flow.eddy_viscosity}}}},
                            {{"cs2_face", "1"}, {{1, {flow.coefficient}}}}});

    for (int axis = 0; axis < 3 && flow.solids.drag; ++axis)
        quantities_.push_back(
            {{std::array{"solid_force_x", "solid_force_y", "solid_force_z_face"}[axis], flow.unit("m/s2")},
             {{1, {flow.solids.force[axis]}}}});

    // The means go by default only into the snapshots that are written once, at the end.
    const auto means = averages.quantities();
    for (const auto& output : settings.entries("output")) {
        if (means.empty() || output.text("format") != "vtkhdf" || (!output.has("every") && !output.has("steps")))
            continue;
        std::vector<std::string> names;
        for (const auto& field : fields()) names.push_back(field.name);
        output.set_default("fields", fmt::format("{}", names));
    }
    quantities_.insert(quantities_.end(), means.begin(), means.end());
}

std::vector<exec::FieldInfo> Snapshots::fields() const {
    std::vector<exec::FieldInfo> fields;
    fields.reserve(quantities_.size());
    for (const auto& quantity : quantities_) fields.push_back(quantity.info);
    return fields;
}

run::SnapshotStager Snapshots::add_output(const config::Section& output, const std::vector<int>& fields) {
    const Region region = read_region(output, flow_.grid);
    const io::Storage storage = run::read_storage(output);
    largest_region_ = std::max(largest_region_, static_cast<double>(points_in(region)));
    return [=, this](const io::SnapshotInfo& info) -> run::StagedSnapshot {
        std::vector<int> ready = fields;
        // Before the first sample there are no means to write.
        std::erase_if(ready, [&](int field) { return quantities_[field].is_average && averages_.duration() == 0; });
        const Region own{region[0], region[1], region[2].within(flow_.grid.slab)};
        const std::size_t size = points_in(own);
        auto image = std::make_shared<Image>(
            Image{flow_.grid, region, {}, io::StagedCopy(ready.size() * size), storage, averages_.duration()});
        for (const int field : ready) {
            if (size > 0) image->values.take(image->fields.size() * size, gather(quantities_[field], own), size);
            image->fields.push_back(quantities_[field].info);
        }
        return [image, info](const comm::Communicator& writers) { return std::vector{image->write(info, writers)}; };
    };
}

const double* Snapshots::gather(const Quantity& quantity, Region region) {
    const Storage& storage = flow_.storage;
    if (!transform_) transform_.emplace(flow_.grid);
    // Between steps the stresses are free to use.
    const Sites rows = storage.sites(flow_.stress[xx]);
    double* sums = storage.sites(flow_.stress[yy]).data;
    exec::fill_bytes(sums, 0, points_in(region) * sizeof(double));

    for (const auto& [weight, first, second] : quantity.terms) {
        const bool is_modes = storage.spec(first.field).form == Form::modes;
        const Range planes = region[2].within(storage.own_planes(first.field));
        for (int k = planes.first; is_modes && k < planes.end + (first.to_centres ? 1 : 0); ++k)
            transform_->to_values(&storage.modes(first.field)(k, 0), &rows(k, 0));
        const auto view = [&](const Quantity::Factor& factor) {
            return detail::FactorView{factor.field && is_modes ? rows : storage.sites(factor.field), is_modes,
                                      factor.to_centres};
        };
        const double divisor = quantity.is_average ? std::pow(averages_.duration(), second.field ? 2 : 1) : 1;
        detail::add_term(flow_.grid, region, planes, weight / divisor, view(first), view(second), sums);
    }
    return sums;
}

}  // namespace flumen::les
