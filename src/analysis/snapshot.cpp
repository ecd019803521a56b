#include "analysis/snapshot.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "analysis/plane_snapshot.hpp"
#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::analysis {
namespace {

constexpr int newest_format = 1;
constexpr double most_cells_in_memory = 1 << 29;
constexpr double on_a_face = 1e-6;  // in cells

template <class Item>
int index_of(const std::vector<Item>& items, const std::string& name, const char* kind, const fs::path& path) {
    Names known;
    known.reserve(items.size());
    for (const Item& item : items) known.push_back(item.name);
    auto found = std::ranges::find(known, name);
    if (found == known.end()) found = std::ranges::find(known, config::lower_case(name), config::lower_case);
    if (found == known.end())
        throw InputError("{}: has no {} \"{}\"{}", path.string(), kind, name, config::suggestion_or_list(name, known));
    return static_cast<int>(found - known.begin());
}

}  // namespace

void Selection::add(const std::string& text) {
    for (const auto& part : config::split(text, ',')) {
        const std::size_t equals = part.find('=');
        if (equals == std::string::npos) throw InputError("\"{}\": write a place as z=0.5, or x=0:1", text);
        const std::string name = config::trimmed(part.substr(0, equals));
        if (!ranges.emplace(name, Range::parse(part.substr(equals + 1))).second)
            throw InputError("\"{}\": {} is given twice", text, name);
    }
}

Description::Description(const Hdf5Reader& file)
    : json(Document::from_json(file.text("/flumen/description"), file.path())),
      solver(json.text("solver")),
      step(static_cast<std::int64_t>(json.required("step"))),
      time(json.required("time")) {
    if (json.required("format") > newest_format)
        throw InputError("{}: has format {}, from a newer Flumen", file.path().string(), json.required("format"));
    for (const auto& name : json.names("fields")) fields.push_back({name, json.text("fields." + name)});
}

std::unique_ptr<Snapshot> Snapshot::open(const fs::path& path) {
    auto file = std::make_unique<Hdf5Reader>(path);
    const std::string type = file->text_attribute("/VTKHDF", "Type");
    if (type == "OverlappingAMR") return open_blocks(std::move(file));
    if (type == "ImageData") return open_image(std::move(file));
    if (type != "UnstructuredGrid") file->damaged("/VTKHDF");
    if (file->has("/flumen/mesh/counts")) return open_lattice(std::move(file));
    return std::make_unique<PlaneSnapshot>(std::move(file));
}

Snapshot::Snapshot(std::unique_ptr<Hdf5Reader> file)
    : file_(std::move(file)),
      description_(*file_),
      settings_(Document::from_toml(file_->text("/flumen/case"), file_->path())),
      units_(settings_) {}

const Quantity& Snapshot::field(const std::string& name) const {
    return description_.fields[index_of(description_.fields, name, "field", path())];
}

int Snapshot::axis(const std::string& name) const { return index_of(lattice_, name, "axis", path()); }

Names Snapshot::field_names() const {
    Names names;
    names.reserve(description_.fields.size());
    for (const Quantity& each : description_.fields) names.push_back(each.name);
    return names;
}

Quantity Snapshot::volume() const {
    const std::string length = units_.length();
    return {"volume", length.find(' ') == std::string::npos ? length + "^3" : "(" + length + ")^3"};
}

Axis Snapshot::planes() const {
    const Values places = file_->has("/flumen/mesh/planes") ? file_->read("/flumen/mesh/planes") : Values{0};
    if (places.empty()) file_->damaged("/flumen/mesh/planes");
    const double period = units_.is_torus() ? 2 * std::numbers::pi : settings_.number("mesh.length").value_or(1);
    const double step = places.size() > 1 ? (places.back() - places.front()) / (places.size() - 1.0) : period;
    return {{units_.axes()[2], units_.is_torus() ? "rad" : units_.length()},
            places.front() - step / 2,
            step,
            std::ssize(places)};
}

Axis Snapshot::lattice(int axis, int level) const {
    Axis finer = lattice_[axis];
    finer.step = std::ldexp(finer.step, -halvings(axis, level));
    finer.count <<= halvings(axis, level);
    return finer;
}

Snapshot::Box Snapshot::at_level(const Box& box, int level) const {
    Box other = box;
    other.level = level;
    for (int axis = 0; axis < refined_axes_; ++axis) {
        const int finer = level - box.level;
        other.first[axis] = finer >= 0 ? box.first[axis] << finer : box.first[axis] >> -finer;
        other.end[axis] = finer >= 0 ? box.end[axis] << finer : ((box.end[axis] - 1) >> -finer) + 1;
    }
    return other;
}

Snapshot::Box Snapshot::box_of(const Selection& selection) const {
    const int level = selection.level.value_or(default_level_);
    if (level < 0 || level > deepest_level_)
        throw InputError("{}: has no level {}; its levels go from 0 to {}", path().string(), level, deepest_level_);
    Box box = at_level(stored_, level);
    std::array<bool, 3> is_given{};
    for (const auto& [name, range] : selection.ranges) {
        const int n = axis(name);
        if (std::exchange(is_given[n], true)) throw InputError("{} is given twice", name);
        const Axis whole = lattice(n, level);
        const auto cells = static_cast<double>(whole.count);
        const double lower = (range.lower - whole.lower) / whole.step;
        const double upper = (range.upper - whole.lower) / whole.step;
        if (!(lower <= upper && lower <= cells + on_a_face && upper >= -on_a_face))
            throw InputError("{}: {} = {:g}{} lies outside it; it has {:g} to {:g}", path().string(), name, range.lower,
                             range.upper == range.lower ? "" : fmt::format(" to {:g}", range.upper), whole.lower,
                             whole.upper());
        const double first = std::clamp(std::floor(lower + on_a_face), 0.0, cells - 1);
        box.first[n] = static_cast<std::int64_t>(first);
        box.end[n] = static_cast<std::int64_t>(std::clamp(std::ceil(upper - on_a_face), first + 1, cells));
    }
    return box;
}

std::vector<Axis> Snapshot::axes(const Selection& selection) const {
    const Box box = box_of(selection);
    std::vector<Axis> all;
    for (int n = 0; n < std::ssize(lattice_); ++n) {
        Axis& part = all.emplace_back(lattice(n, box.level));
        part.lower = part.edge(box.first[n]);
        part.count = box.count(n);
    }
    return all;
}

std::vector<Axis> Snapshot::axes_of(const std::string& /*field*/, const Selection& selection) const {
    return axes(selection);
}

Raster Snapshot::resample(const std::string& name, const Selection& selection, const std::vector<int>& along,
                          Reduction reduction) const {
    if (!is_grid() && !along.empty() && (along != std::vector{2} || reduction != Reduction::mean))
        throw InputError("{}: can only be averaged over its planes, and it has {}", path().string(), stored_.count(2));
    Raster raster{field(name), axes_of(field(name).name, selection)};
    for (const int n : along) {
        raster.axes[n].step *= static_cast<double>(std::exchange(raster.axes[n].count, 1));
        if (reduction == Reduction::integral) raster.unit = fmt::format("({}) {}", raster.unit, raster.axes[n].unit);
    }
    Shape shape;
    double cells = 1;
    for (const Axis& each : raster.axes) cells *= static_cast<double>(shape.emplace_back(each.count));
    if (cells > most_cells_in_memory)
        throw InputError(
            "{}: {} cells are more than the {:.3g} that are held at once; choose a region or a lower level",
            path().string(), fmt::join(shape, " x "), most_cells_in_memory);
    raster.values.assign(static_cast<std::size_t>(cells), missing);
    fill(raster, box_of(selection), along, reduction);
    return raster;
}

Polyline Snapshot::wall() const {
    const Values flat = file_->has("/flumen/mesh/wall") ? file_->read("/flumen/mesh/wall") : Values{};
    Polyline points;
    for (std::size_t n = 0; n + 1 < flat.size(); n += 2) points.push_back({flat[n], flat[n + 1]});
    if (!points.empty()) points.push_back({flat[0], flat[1]});
    return points;
}

}  // namespace flumen::analysis
