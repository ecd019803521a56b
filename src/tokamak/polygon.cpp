#include "tokamak/polygon.hpp"

#include <algorithm>
#include <cctype>
#include <limits>
#include <sstream>

#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::tokamak {
namespace {

/// Of a header, such as "Z [m]  R [m]".
bool names_z_before_r(const std::string& row) {
    std::string letters;
    std::istringstream words(config::lower_case(row));
    for (std::string word; words >> word;)
        if (word.size() == 1 || std::isalpha(static_cast<unsigned char>(word[1])) == 0) letters += word[0];
    return letters.starts_with('z') && letters.find('r') != std::string::npos;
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
}

Polygon Polygon::read(const std::string& text, const std::string& file_name) {
    std::vector<Point> points;
    std::optional<double> count;
    bool has_z_first = false;
    int line = 0;
    for (std::string row : config::lines_of(text)) {
        ++line;
        const std::string first = row.substr(0, row.find_first_of(",;\t "));
        const bool is_spreadsheet_error = first == "#N/A" || (first.starts_with('#') && first.ends_with('!'));
        if (!is_spreadsheet_error) row = row.substr(0, row.find('#'));
        std::ranges::replace_if(row, [](char c) { return c == ',' || c == ';' || c == '"'; }, ' ');
        std::vector<std::optional<double>> cells;
        std::istringstream words(row);
        std::string last;
        while (words >> last) cells.push_back(config::to_number(last));
        if (cells.empty()) continue;
        const bool all_numbers = std::ranges::all_of(cells, [](auto cell) { return cell && std::isfinite(*cell); });
        const bool is_damaged_point = (cells[0] && cells.size() > 1) ||
                                      (cells.size() <= 3 && cells.back() && last.find('.') != std::string::npos);
        if (all_numbers && cells.size() == 2)
            points.push_back(has_z_first ? Point{*cells[1], *cells[0]} : Point{*cells[0], *cells[1]});
        else if (!points.empty() || is_damaged_point)
            throw InputError("{}:{}: expected two numbers, R and Z in metres with a decimal point, but found \"{}\"",
                             file_name, line, config::trimmed(row).substr(0, 60));
        else if (all_numbers)
            count = cells[0];
        else
            has_z_first = names_z_before_r(row);
    }
    if (count && *count != static_cast<double>(points.size()))
        throw InputError("{}: the number above the points is {}, but there are {} of them", file_name, *count,
                         points.size());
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
