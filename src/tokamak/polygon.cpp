#include "tokamak/polygon.hpp"

#include <algorithm>
#include <limits>
#include <sstream>

#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::tokamak {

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
}

Polygon Polygon::read(const std::string& text, const std::string& file_name) {
    std::vector<Point> points;
    int line = 0;
    const bool has_line_feeds = text.find('\n') != std::string::npos;
    for (std::string row : config::split(text, has_line_feeds ? '\n' : '\r')) {
        ++line;
        const std::string first = row.substr(0, row.find_first_of(",;\t "));
        const bool is_spreadsheet_error = first == "#N/A" || (first.starts_with('#') && first.ends_with('!'));
        if (!is_spreadsheet_error) row = row.substr(0, row.find('#'));
        std::ranges::replace_if(row, [](char c) { return c == ',' || c == ';' || c == '"'; }, ' ');
        std::vector<std::optional<double>> cells;
        std::istringstream words(row);
        std::string word;
        while (words >> word) cells.push_back(config::to_number(word));
        // A title may end in a count or a year, but a short row that ends in a fraction is a damaged point.
        const bool is_like_a_point =
            !cells.empty() && ((cells[0] && cells.size() > 1) ||
                               (cells.size() <= 3 && cells.back() && word.find('.') != std::string::npos));
        const bool all_numbers = std::ranges::all_of(cells, [](auto cell) { return cell && std::isfinite(*cell); });
        if (all_numbers && cells.size() == 2)
            points.push_back({*cells[0], *cells[1]});
        else if (is_like_a_point || (!cells.empty() && !points.empty()))
            throw InputError("{}:{}: expected two numbers, R and Z in metres with a decimal point, but found \"{}\"",
                             file_name, line, config::trimmed(row).substr(0, 60));
    }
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
