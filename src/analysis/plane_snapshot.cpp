#include "analysis/plane_snapshot.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "config/error.hpp"

namespace flumen::analysis {
namespace {

using Point = std::array<double, 2>;
using Triangle = std::array<Point, 3>;

double signed_area(const Point& a, const Point& b, const Point& c) {
    return ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
}

/// Visits the cells whose centres lie in a triangle, with their barycentric coordinates.
template <class Visit>
void for_each_cell_in(const Triangle& triangle, const Axis& x, const Axis& y, Visit visit) {
    const auto& [a, b, c] = triangle;
    const double area = signed_area(a, b, c);
    const auto span = [&](const Axis& axis, int n) {
        const auto [least, most] = std::minmax({a[n], b[n], c[n]});
        const auto cell = [&](double place) {
            return static_cast<std::int64_t>(std::clamp((place - axis.lower) / axis.step, 0.0, 1.0 * axis.count));
        };
        return std::pair(cell(least), cell(most + axis.step));
    };
    const auto [left, right] = span(x, 0);
    const auto [bottom, top] = span(y, 1);
    for (std::int64_t j = bottom; j < top && area != 0; ++j)
        for (std::int64_t i = left; i < right; ++i) {
            const Point p{x.centre(i), y.centre(j)};
            const std::array weights{signed_area(p, b, c) / area, signed_area(a, p, c) / area,
                                     signed_area(a, b, p) / area};
            if (std::ranges::min(weights) > -1e-9) visit(j * x.count + i, weights);
        }
}

}  // namespace

PlaneSnapshot::PlaneSnapshot(std::unique_ptr<Hdf5Reader> file)
    : Snapshot(std::move(file)), has_point_values_(!file_->has("/VTKHDF/CellData")) {
    read_polygons();
    lay_lattice();
    place_sites();
}

/// With several planes VTK's cells may be solids, and then `corners` has the polygons.
void PlaneSnapshot::read_polygons() {
    const bool has_corners = file_->has("/flumen/mesh/corners");
    const Values flat = file_->read(has_corners ? "/flumen/mesh/corners" : "/VTKHDF/Points");
    for (std::size_t n = 0; n + 1 < flat.size(); n += has_corners ? 2 : 3) points_.push_back({flat[n], flat[n + 1]});
    if (has_corners) {
        corners_.resize(points_.size());
        std::iota(corners_.begin(), corners_.end(), 0);
    } else {
        const Values numbers = file_->read("/VTKHDF/Connectivity");
        corners_.assign(numbers.begin(), numbers.end());
        sides_ = static_cast<int>(file_->read("/VTKHDF/Offsets", {1}, {1}).front());
    }
    const auto is_point = [&](std::int64_t n) { return n >= 0 && n < std::ssize(points_); };
    const auto is_finite = [](const Point& point) { return std::isfinite(point[0] + point[1]); };
    if (sides_ < 3 || sides_ > 4 || polygons() == 0 || !std::ranges::all_of(corners_, is_point) ||
        !std::ranges::all_of(points_, is_finite))
        file_->damaged("its mesh");
}

void PlaneSnapshot::lay_lattice() {
    std::array<Range, 2> bounds;
    for (const int n : {0, 1}) {
        const auto [least, most] = std::ranges::minmax(points_, {}, [&](const Point& point) { return point[n]; });
        bounds[n] = {least[n], most[n]};
    }
    const auto side = [&](int n) { return bounds[n].upper - bounds[n].lower; };
    for (const int n : {0, 1}) {
        const double cells = std::max(4.0, std::round(32 * side(n) / std::max(side(0), side(1))));
        stored_.end[n] = static_cast<std::int64_t>(cells);
        lattice_.push_back({{units_.axes()[n], units_.length()}, bounds[n].lower, side(n) / cells, stored_.end[n]});
    }
    refined_axes_ = 2;
    default_level_ = 4;
    deepest_level_ = 16;

    planes_ = planes();
    stored_.end[2] = planes_.count;
    if (planes_.count > 1) lattice_.push_back(planes_);
}

void PlaneSnapshot::place_sites() {
    const std::size_t count = has_point_values_ ? points_.size() : polygons();
    std::array<Values, 2> places{Values(count), Values(count)};
    Values volumes(count);
    for (std::int64_t polygon = 0; polygon < polygons(); ++polygon) {
        const std::int64_t* corner = &corners_[polygon * sides_];
        for (int n = 1; n + 1 < sides_; ++n) {
            const Triangle triangle{points_[corner[0]], points_[corner[n]], points_[corner[n + 1]]};
            const double radius = units_.is_torus() ? (triangle[0][0] + triangle[1][0] + triangle[2][0]) / 3 : 1;
            const double volume = std::abs(signed_area(triangle[0], triangle[1], triangle[2])) * radius * planes_.step;
            for (const int k : {0, n, n + 1}) volumes[has_point_values_ ? corner[k] : polygon] += volume / 3;
        }
        for (int n = 0; n < sides_; ++n)
            for (const int axis : {0, 1}) {
                const double place = points_[corner[n]][axis];
                if (has_point_values_)
                    places[axis][corner[n]] = place;
                else
                    places[axis][polygon] += place / sides_;
            }
    }
    // The solver's own numbers come before those of the polygons.
    const auto add = [&](const Quantity& quantity, const std::string& stored, const Values& otherwise) {
        const std::string name = "/flumen/mesh/" + stored;
        if (!file_->has(name) && otherwise.empty()) return;
        sites_.columns.push_back({quantity, file_->has(name) ? file_->read(name) : otherwise});
        if (sites_.columns.back().values.size() != count) file_->damaged(name);
    };
    add(lattice_[0], "R", places[0]);
    add(lattice_[1], "Z", places[1]);
    add({"psi", "1"}, "psi", {});
    add(volume(), "volume", volumes);
}

Values PlaneSnapshot::read_sites(const std::string& name, std::int64_t first, std::int64_t count) const {
    const std::string dataset = (has_point_values_ ? "/VTKHDF/PointData/" : "/VTKHDF/CellData/") + field(name).name;
    const std::int64_t rows_a_site = file_->shape(dataset).size() == 1 ? planes_.count : 1;
    Values values = file_->read(dataset, {first * rows_a_site}, {count * rows_a_site});
    if (std::ssize(values) != count * planes_.count) file_->damaged(dataset);
    return values;
}

std::int64_t PlaneSnapshot::sites_a_batch() const { return std::max<std::int64_t>(1, batch_rows / planes_.count); }

void PlaneSnapshot::for_each_batch(const Names& fields, const Selection& selection,
                                   const std::function<void(const Table&)>& take) const {
    if (selection.level)
        throw InputError("{}: its mesh has no levels; a level sets only the size of a slice or a resampled grid",
                         path().string());
    const Box box = box_of(selection);
    std::array<Range, 3> ranges{Range{-HUGE_VAL, HUGE_VAL}, Range{-HUGE_VAL, HUGE_VAL}};
    for (const auto& [name, range] : selection.ranges) {
        ranges[axis(name)] = range;
        if (axis(name) < 2 && range.lower == range.upper)
            throw InputError("{}: its cells lie in no rows; give {} a range, or resample", path().string(), name);
    }
    const auto is_inside = [&](std::int64_t site, int n) {
        return sites_.columns[n].values[site] >= ranges[n].lower && sites_.columns[n].values[site] <= ranges[n].upper;
    };
    const auto total = static_cast<std::int64_t>(sites_.rows());
    for (std::int64_t first = 0; first < total; first += sites_a_batch()) {
        const std::int64_t count = std::min(sites_a_batch(), total - first);
        std::vector<std::int64_t> chosen;
        for (std::int64_t site = first; site < first + count; ++site)
            if (is_inside(site, 0) && is_inside(site, 1)) chosen.push_back(site);
        if (chosen.empty()) continue;

        Table batch;
        const auto add = [&](const Quantity& quantity, const auto& value_at) {
            Values& values = batch.columns.emplace_back(Column{quantity}).values;
            for (const std::int64_t site : chosen)
                for (std::int64_t k = box.first[2]; k < box.end[2]; ++k) values.push_back(value_at(site, k));
        };
        for (const Column& column : sites_.columns) {
            if (batch.columns.size() == 2 && planes_.count > 1)
                add(planes_, [&](std::int64_t /*site*/, std::int64_t k) { return planes_.centre(k); });
            add(column, [&](std::int64_t site, std::int64_t /*k*/) { return column.values[site]; });
        }
        for (const auto& name : fields) {
            const Values values = read_sites(name, first, count);
            add(field(name),
                [&](std::int64_t site, std::int64_t k) { return values[(site - first) * planes_.count + k]; });
        }
        take(batch);
    }
}

void PlaneSnapshot::fill(Raster& raster, const Box& box, const std::vector<int>& along, Reduction /*reduction*/) const {
    const std::int64_t layers = along.empty() ? box.count(2) : 1;
    const double weight = along.empty() ? 1 : 1.0 / box.count(2);
    const auto total = static_cast<std::int64_t>(sites_.rows());
    Values at_sites(total * layers);
    for (std::int64_t first = 0; first < total; first += sites_a_batch()) {
        const std::int64_t count = std::min(sites_a_batch(), total - first);
        const Values values = read_sites(raster.name, first, count);
        for (std::int64_t n = 0; n < count; ++n)
            for (std::int64_t k = 0; k < box.count(2); ++k)
                at_sites[(first + n) * layers + k % layers] += weight * values[n * planes_.count + box.first[2] + k];
    }

    const std::int64_t layer_cells = box.count(0) * box.count(1);
    for (std::int64_t polygon = 0; polygon < polygons(); ++polygon)
        for (int n = 1; n + 1 < sides_; ++n) {
            const std::int64_t* corner = &corners_[polygon * sides_];
            const Index sites{corner[0], corner[n], corner[n + 1]};
            const auto paint = [&](std::int64_t cell, const std::array<double, 3>& weights) {
                for (std::int64_t k = 0; k < layers; ++k) {
                    const auto part = [&](int m) { return weights[m] * at_sites[sites[m] * layers + k]; };
                    raster.values[k * layer_cells + cell] =
                        has_point_values_ ? part(0) + part(1) + part(2) : at_sites[polygon * layers + k];
                }
            };
            for_each_cell_in({points_[sites[0]], points_[sites[1]], points_[sites[2]]}, raster.axes[0], raster.axes[1],
                             paint);
        }
}

std::vector<Polyline> PlaneSnapshot::outline(const Selection& /*selection*/, int /*across*/, int up) const {
    if (up != 1) throw InputError("{}: its mesh has an outline only in its own plane", path().string());
    std::vector<Polyline> edges;
    // Each finite element has its own rows of points, the first of which runs along one side.
    if (const auto elements = description_.json.number("triangles.0"); elements && *elements >= 1) {
        const std::size_t each = std::max<std::size_t>(3, points_.size() / static_cast<std::size_t>(*elements));
        const auto parts = static_cast<std::size_t>(std::lround((std::sqrt(8.0 * each + 1) - 3) / 2));
        for (std::size_t n = 0; n + each <= points_.size(); n += each)
            edges.push_back({points_[n], points_[n + parts], points_[n + each - 1], points_[n]});
        return edges;
    }
    for (std::int64_t polygon = 0; polygon < polygons(); ++polygon) {
        Polyline& ring = edges.emplace_back();
        for (int n = 0; n <= sides_; ++n) ring.push_back(points_[corners_[polygon * sides_ + n % sides_]]);
    }
    return edges;
}

}  // namespace flumen::analysis
