#include "solvers/xmhd/mesh/contour.hpp"

#include <algorithm>

#include "config/error.hpp"

namespace flumen::xmhd {

Contour::Contour(std::vector<Xz> points, Pace pace) : points_(std::move(points)) {
    double extent = 0;
    for (const Xz point : points_) {
        if (!std::isfinite(point.length())) throw InputError("the contour has the point {}", to_string(point));
        extent = std::max(extent, (point - points_[0]).length());
    }
    const auto same = [&](Xz a, Xz b) { return (a - b).length() <= 1e-9 * extent; };
    points_.erase(std::ranges::unique(points_, same).begin(), points_.end());
    if (points_.size() > 1 && same(points_.front(), points_.back())) points_.pop_back();
    const std::size_t count = points_.size();
    if (count < 4 || !(std::abs(area()) > 1e-9 * extent * extent))
        throw InputError("a contour needs four or more distinct points that enclose an area; this has {}", count);
    if (area() < 0) std::reverse(points_.begin() + 1, points_.end());

    knots_ = {0};
    for (std::size_t n = 0; n < count; ++n)
        knots_.push_back(knots_[n] + (pace == Pace::by_point ? 1 : (points_[(n + 1) % count] - points_[n]).length()));
    for (double& knot : knots_) knot /= knots_.back();

    // The diagonal of the spline's cyclic system is twice the rest, so each sweep at least halves the error.
    bends_.resize(count);
    for (int sweep = 0; sweep < 56; ++sweep) {
        for (std::size_t n = 0; n < count; ++n) {
            const std::size_t last = (n + count - 1) % count;
            const std::size_t next = (n + 1) % count;
            const double before = knots_[last + 1] - knots_[last];
            const double after = knots_[n + 1] - knots_[n];
            const Xz kink = (points_[next] - points_[n]) * (1 / after) - (points_[n] - points_[last]) * (1 / before);
            bends_[n] = (kink * 6 - bends_[last] * before - bends_[next] * after) * (0.5 / (before + after));
        }
    }
}

std::array<Xz, 3> Contour::derivatives(double parameter) const {
    parameter -= std::floor(parameter);
    const auto n = std::upper_bound(knots_.begin(), knots_.end() - 1, parameter) - knots_.begin() - 1;
    const auto next = (n + 1) % std::ssize(points_);
    const double step = knots_[n + 1] - knots_[n];
    const double s = parameter - knots_[n];
    const Xz jerk = (bends_[next] - bends_[n]) * (1 / step);
    const Xz slope = (points_[next] - points_[n]) * (1 / step) - (bends_[n] * 2 + bends_[next]) * (step / 6);
    return {points_[n] + (slope + (bends_[n] * 0.5 + jerk * (s / 6)) * s) * s, slope + (bends_[n] + jerk * (s / 2)) * s,
            bends_[n] + jerk * s};
}

Vertex Contour::wall_vertex(double parameter) const {
    const auto [at, slope, bend] = derivatives(parameter);
    return {at, Vertex::wall, slope.unit().turned() * -1, cross(slope, bend) / std::pow(slope.length(), 3)};
}

double Contour::parameter_nearest(Xz point) const {
    const auto closest = std::ranges::min_element(points_, {}, [&](Xz other) { return (other - point).length(); });
    double parameter = knots_[closest - points_.begin()];
    for (int pass = 0; pass < 20; ++pass) {
        const auto [at, slope, bend] = derivatives(parameter);
        parameter += dot(point - at, slope) / dot(slope, slope);
    }
    return parameter;
}

Contour Contour::offset(double distance) const {
    constexpr int count = 2048;
    std::vector<Xz> points;
    for (int n = 0; n < count; ++n) {
        const Vertex on_wall = wall_vertex(1.0 * n / count);
        if (!(on_wall.curvature * distance > -0.9))
            throw InputError("the wall is too hollow at {} for a conductor so thick. Give mesh.rounding",
                             to_string(on_wall.at));
        points.push_back(on_wall.at + on_wall.normal * distance);
    }
    return Contour(points, Pace::by_point);
}

double Contour::parameter_towards(Xz from, Xz direction) const {
    constexpr int count = 256;
    const auto is_before = [&](double parameter) { return cross(direction, at(parameter) - from) < 0; };
    double parameter = 0;
    for (int n = 0; n < count; ++n)
        if (is_before(1.0 * n / count) && !is_before((n + 1.0) / count)) parameter = 1.0 * n / count;
    for (int halvings = 1; halvings < 44; ++halvings)
        if (const double next = parameter + std::ldexp(1.0 / count, -halvings); is_before(next)) parameter = next;
    return parameter;
}

double Contour::area() const {
    double sum = 0;
    for (std::size_t n = 0; n < points_.size(); ++n) sum += cross(points_[n], points_[(n + 1) % points_.size()]);
    return sum / 2;
}

Xz Contour::centroid() const {
    Xz sum;
    for (std::size_t n = 0; n < points_.size(); ++n) {
        const Xz next = points_[(n + 1) % points_.size()];
        sum = sum + (points_[n] + next) * cross(points_[n], next);
    }
    return sum * (1 / (6 * area()));
}

}  // namespace flumen::xmhd
