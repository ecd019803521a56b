#include "tokamak/equilibrium.hpp"

#include <algorithm>
#include <limits>
#include <numbers>
#include <utility>

#include "atomic/constants.hpp"
#include "config/error.hpp"

namespace flumen::tokamak {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;
constexpr double infinity = std::numeric_limits<double>::infinity();

Polygon wall_of(const Geqdsk& file, const std::string& name, const EquilibriumOptions& options) {
    if (options.wall) return *options.wall;
    if (file.wall.size() >= 3) return {file.wall, name + ": its wall"};
    return {{file.lower, {file.upper.r, file.lower.z}, file.upper, {file.lower.r, file.upper.z}}, name};
}

}  // namespace

template <class Integrand>
double Equilibrium::around(double level, const Integrand& integrand) const {
    constexpr int points = 1024;
    double sum = 0;
    for (const Point point : surface(level, points)) sum += integrand(point, point - axis_, psi(point));
    return sum * two_pi / points;
}

Equilibrium::Equilibrium(const Geqdsk& file, std::string name, const EquilibriumOptions& options)
    : name_(std::move(name)),
      spline_(file.lower, file.upper, file.columns, file.rows, file.psi),
      wall_(wall_of(file, name_, options)),
      f_(file.f),
      pressure_(file.pressure),
      ff_prime_(file.ff_prime),
      pressure_prime_(file.pressure_prime),
      stated_boundary_(file.psi_boundary),
      field_sign_(options.reverse_field ? -1 : 1) {
    const auto critical_points = spline_.critical_points();
    find_axis(critical_points, file.axis);
    find_boundary(critical_points);
    if (!(stated_boundary_level() > 0)) stated_boundary_ = boundary_flux_;

    // The file does not say whether its flux is per radian. Ampère's law does, on the surface that carries its current.
    const double ratio = current() / file.current;
    const bool is_cut = stated_boundary_level() > 1.05;  // then the surface holds only a part of the current
    if (!std::isfinite(ratio) || std::abs(ratio) > 2 * two_pi || (std::abs(ratio) < 0.5 && !is_cut))
        throw InputError(
            "{}:4: the plasma current of {:.4g} A fits neither unit of psi: Ampère's law gives {:.4g} A for Wb/rad and "
            "{:.4g} A for Wb",
            name_, file.current, std::abs(current()), std::abs(current()) / two_pi);
    const bool in_webers = std::abs(ratio) > std::sqrt(two_pi) * std::min(1.0, 1 / stated_boundary_level());
    to_psi_ = std::copysign(in_webers ? 1 / two_pi : 1, options.reverse_current ? -ratio : ratio);

    // Writers differ in the sign of p' and FF' too. Together they must give the current: j = -(R p' + FF' / (mu0 R)).
    to_slope_ = 1 / to_psi_;
    const Point probe = surface(0.3, 4)[1];
    const Flux flux = psi(probe);
    const double source = si::mu_0 * probe.r * probe.r * pressure_prime(0.3) + ff_prime(0.3);
    if (source * (flux.rr - flux.gradient.r / probe.r + flux.zz) > 0) to_slope_ = -to_slope_;
}

Flux Equilibrium::scaled(Point point, double zero, double factor) const {
    const Flux flux = spline_(point);
    return {factor * (flux.value - zero), factor * flux.gradient, factor * flux.rr, factor * flux.rz, factor * flux.zz};
}

void Equilibrium::find_axis(const std::vector<Point>& critical_points, Point stated) {
    // Coils make extrema too, so take the one nearest to the header's axis or, if that is not given, the grid's middle.
    const Point guess = spline_.covers(stated) ? stated : 0.5 * (spline_.lower() + spline_.upper());
    std::optional<Point> nearest;
    for (const Point point : critical_points)
        if (spline_(point).determinant() > 0 && (!nearest || length(point - guess) < length(*nearest - guess)))
            nearest = point;
    if (!nearest) throw InputError("{}: no closed flux surface: psi has no extremum on its grid", name_);
    axis_ = *nearest;
    if (!wall_.contains(axis_))
        throw InputError(
            "{}: no closed flux surface inside the wall: the magnetic axis, at R = {:.4f} m, Z = {:.4f} m, lies "
            "outside it",
            name_, axis_.r, axis_.z);
    axis_flux_ = spline_(axis_).value;
    boundary_flux_ = axis_flux_ + std::copysign(1.0, spline_(axis_).rr);  // so that levels rise outwards, for now
}

bool Equilibrium::descends_to_axis(Point point) const {
    const double step = wall_.perimeter() / 2000;
    for (int n = 0; n < 2000 && length(point - axis_) > 4 * step; ++n)
        point = point - step * unit(level(point).gradient);
    return length(point - axis_) <= 4 * step;
}

/// The last closed surface passes through the lowest saddle or wall point from which the flux falls to the axis.
void Equilibrium::find_boundary(const std::vector<Point>& critical_points) {
    constexpr int wall_samples = 4000;
    const double spacing = wall_.perimeter() / wall_samples;
    double lowest = infinity;
    for (const Point point : critical_points) {
        const Flux flux = level(point);
        if (flux.determinant() >= 0 || !wall_.contains(point)) continue;
        x_points_.push_back({point});
        const double rising = std::atan2(2 * flux.rz, flux.rr - flux.zz) / 2;
        const Point falling = 4 * spacing * turned({std::cos(rising), std::sin(rising)});
        if (flux.value < lowest && (descends_to_axis(point + falling) || descends_to_axis(point - falling)))
            std::tie(lowest, boundary_point_) = std::pair(flux.value, point);
    }

    const auto on_wall = [&](double arc) {
        return spline_.covers(wall_.at(arc)) ? level(wall_.at(arc)).value : infinity;
    };
    for (int n = 0; n < wall_samples; ++n) {
        double arc = n * spacing;
        if (on_wall(arc) > on_wall(arc - spacing) || on_wall(arc) > on_wall(arc + spacing)) continue;
        for (int halvings = 1; halvings < 30; ++halvings) {
            const double reach = std::ldexp(spacing, -halvings);
            arc = std::ranges::min({arc, arc - reach, arc + reach}, {}, on_wall);
        }
        if (on_wall(arc) > 0 && on_wall(arc) < lowest && descends_to_axis(wall_.at(arc))) {
            std::tie(lowest, boundary_point_) = std::pair(on_wall(arc), wall_.at(arc));
            is_limited_ = true;
        }
    }
    if (lowest == infinity)
        throw InputError("{}: no last closed flux surface: no X-point and no part of the wall bounds the core", name_);

    boundary_flux_ = spline_(boundary_point_).value;
    for (auto& x_point : x_points_) x_point.level = level(x_point.at).value;
    std::ranges::stable_sort(x_points_, {}, [](const XPoint& x_point) { return std::abs(x_point.level - 1); });
}

Point Equilibrium::project(Point point, double wanted) const {
    const double longest_step = wall_.perimeter() / 200;
    for (int pass = 0; pass < 100; ++pass) {
        const Flux flux = level(point);
        if (std::abs(wanted - flux.value) < 1e-13) break;
        const double distance = (wanted - flux.value) / length(flux.gradient);
        point = point + std::clamp(distance, -longest_step, longest_step) * unit(flux.gradient);
    }
    return point;
}

std::vector<Point> Equilibrium::surface(double wanted, int points) const {
    const double step = wall_.perimeter() / 500;
    std::vector<Point> contour;
    for (int n = 0; n < points; ++n) {
        const Point ray{std::cos(two_pi * n / points), std::sin(two_pi * n / points)};
        // Near an X-point the level passes `wanted` only briefly, and then falls.
        const auto is_beyond = [&](double distance) {
            const Flux flux = level(axis_ + distance * ray);
            return flux.value >= wanted || !(dot(flux.gradient, ray) > 0) || distance > wall_.perimeter();
        };
        double inside = 0;
        while (!is_beyond(inside + step)) inside += step;
        for (int halvings = 1; halvings < 46; ++halvings)
            if (const double reach = std::ldexp(step, -halvings); !is_beyond(inside + reach)) inside += reach;
        contour.push_back(axis_ + inside * ray);
    }
    return contour;
}

// Along a surface, dl / |grad(psi)| = r^2 d(angle) / |r . grad(psi)|, where r is the offset from the axis.
double Equilibrium::q(double level) const {
    return std::abs(f(level) / two_pi * around(level, [](Point point, Point r, const Flux& flux) {
                        return dot(r, r) / (point.r * dot(r, flux.gradient));
                    }));
}

double Equilibrium::volume(double level) const {
    return two_pi * around(level, [&](Point, Point r, const Flux&) { return dot(r, r) * (axis_.r / 2 + r.r / 3); });
}

double Equilibrium::current() const {
    constexpr double clear_of_x_points = 1 - 1e-4;
    return around(clear_of_x_points, [](Point point, Point r, const Flux& flux) {
        return dot(r, r) * dot(flux.gradient, flux.gradient) / (si::mu_0 * point.r * dot(r, flux.gradient));
    });
}

}  // namespace flumen::tokamak
