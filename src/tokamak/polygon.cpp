#include "tokamak/polygon.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "config/error.hpp"
#include "config/table.hpp"
#include "config/text.hpp"

namespace flumen::tokamak {
namespace {

/// The columns of R and Z, if a header names them as in "Z [m]  R [m]", "zlim, rlim" or "x, z".
std::optional<std::array<std::size_t, 2>> named_columns(const std::vector<std::string>& names) {
    const auto stem = [](const std::string& name) {
        return config::lower_case(name.substr(0, name.find_first_of(" [(")));
    };
    const auto z = std::ranges::find_if(names, [&](const auto& name) { return stem(name).starts_with('z'); });
    if (z == names.end()) return std::nullopt;
    for (const char* letter : {"r", "x"})
        if (const auto r = std::ranges::find(names, letter + stem(*z).substr(1), stem); r != names.end())
            return std::array<std::size_t, 2>{static_cast<std::size_t>(r - names.begin()),
                                              static_cast<std::size_t>(z - names.begin())};
    return std::nullopt;
}

}  // namespace

Polygon::Polygon(const std::vector<Point>& points, const std::string& name) {
    constexpr double same_point = 1e-9;
    for (const Point point : points)
        if (points_.empty() || length(point - points_.back()) > same_point) points_.push_back(point);
    while (points_.size() > 1 && length(points_.front() - points_.back()) <= same_point) points_.pop_back();

    double twice_area = 0;
    for (std::size_t n = 0; n < points_.size(); ++n) twice_area += cross(points_[n], after(n));
    if (!(std::abs(twice_area) > same_point))
        throw InputError("{}: the contour encloses nothing: it needs three points that are not in line", name);
    if (twice_area < 0) std::reverse(points_.begin() + 1, points_.end());
    arc_ = {0};
    for (std::size_t n = 0; n < points_.size(); ++n) arc_.push_back(arc_.back() + length(after(n) - points_[n]));
    if (!std::isfinite(twice_area + perimeter())) throw InputError("{}: the contour's size is not finite", name);
}

Polygon Polygon::read(const std::string& text, const std::string& file_name) {
    const config::Table table(text, file_name, config::Table::Rows::list, {{2}});
    const auto named = named_columns(table.names());
    if (!named && table.names().size() != 2)
        throw InputError("{}: expected two numbers, R and Z, or a header that names those columns", table.place(0));
    const auto& r = table.column_at(named ? (*named)[0] : 0);
    const auto& z = table.column_at(named ? (*named)[1] : 1);
    std::vector<Point> points;
    points.reserve(r.size());
    for (std::size_t n = 0; n < r.size(); ++n) points.push_back({r[n], z[n]});
    return {points, file_name};
}

bool Polygon::contains(Point point) const {
    bool inside = false;
    for (std::size_t n = 0; n < points_.size(); ++n) {
        const Point a = points_[n];
        const Point b = after(n);
        if ((a.z > point.z) != (b.z > point.z) && point.r < a.r + (point.z - a.z) / (b.z - a.z) * (b.r - a.r))
            inside = !inside;
    }
    return inside;
}

Point Polygon::at(double arc) const {
    arc -= perimeter() * std::floor(arc / perimeter());
    const auto n = std::min<std::size_t>(std::ranges::upper_bound(arc_, arc) - arc_.begin(), points_.size()) - 1;
    return points_[n] + (arc - arc_[n]) / (arc_[n + 1] - arc_[n]) * (after(n) - points_[n]);
}

double Polygon::nearest(Point point) const {
    double least = std::numeric_limits<double>::infinity();
    double arc = 0;
    for (std::size_t n = 0; n < points_.size(); ++n) {
        const Point side = after(n) - points_[n];
        const double along = std::clamp(dot(point - points_[n], side) / dot(side, side), 0.0, 1.0);
        const Point gap = points_[n] + along * side - point;
        if (dot(gap, gap) < least) {
            least = dot(gap, gap);
            arc = arc_[n] + along * (arc_[n + 1] - arc_[n]);
        }
    }
    return arc;
}

std::optional<double> Polygon::crossing(Point from, Point to) const {
    std::optional<double> arc;
    double first = 1;
    for (std::size_t n = 0; n < points_.size(); ++n) {
        const Point side = after(n) - points_[n];
        const double determinant = cross(to - from, side);
        const double along_segment = cross(points_[n] - from, side) / determinant;
        const double along_side = cross(points_[n] - from, to - from) / determinant;
        if (along_segment >= 0 && along_segment <= first && along_side >= 0 && along_side <= 1) {
            first = along_segment;
            arc = arc_[n] + along_side * (arc_[n + 1] - arc_[n]);
        }
    }
    return arc;
}

}  // namespace flumen::tokamak
