#include "solvers/xmhd/output/surfaces.hpp"

#include <algorithm>
#include <numbers>

#include "solvers/xmhd/equilibrium/grad_shafranov.hpp"

namespace flumen::xmhd {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;
constexpr int surface_count = 32;
constexpr int ray_count = 64;
constexpr int most_poloidal_number = 60;

Xz ray_of(int n, int rays) { return {std::cos(two_pi * n / rays), std::sin(two_pi * n / rays)}; }

std::vector<double> field_of(const HostVector& vector, const char* unknown) {
    std::vector<double> field(static_cast<std::size_t>(vector.vertex_count()) * vertex_dofs);
    const int number = mhd_form().unknown(unknown);
    for (int n = 0; n < std::ssize(field); ++n) field[n] = vector({n / vertex_dofs, number, n % vertex_dofs}, 0);
    return field;
}

}  // namespace

FluxSurfaces::FluxSurfaces(const Space& space, const HostVector& mean, const CoilFields& coils, double turn)
    : space_(space),
      mesh_(space.mesh()),
      coils_(coils),
      turn_(turn),
      psi_(field_of(mean, "psi")),
      f_big_(field_of(mean, "F")) {
    for (std::size_t n = 0; n < psi_.size() && !coils.empty(); ++n) psi_[n] += coils[Applied::flux_row][n];
    if (mesh_.period().length() > 0 || !find_axis() || !(std::abs(field(f_big_).at(axis_)[0]) > 1e-9)) return;
    double depth = unbounded;
    for (int n = 0; n < ray_count; ++n) {
        const Xz end = axis_ + ray_of(n, ray_count) * reaches_.emplace_back(reach(ray_of(n, ray_count)));
        const double there = field(psi_).in(mesh_.nearest(end, Vertex::plasma), end)[0];
        if (std::abs(there - axis_psi_) < depth) edge_psi_ = there;
        depth = std::abs(edge_psi_ - axis_psi_);
    }
    for (int n = 0; n < surface_count && depth > 0; ++n)
        surfaces_.push_back(trace(std::pow((n + 0.7) / surface_count, 2), ray_count));
}

// The extremum that differs most from the flux on the wall.
bool FluxSurfaces::find_axis() {
    double on_wall = 0;
    for (int vertex = 0, count = 0; vertex < mesh_.vertex_count(); ++vertex)
        if (mesh_.vertices()[vertex].zone == Vertex::plasma && mesh_.vertices()[vertex].place != Vertex::inside)
            on_wall += (psi_[vertex * vertex_dofs] - on_wall) / ++count;
    axis_psi_ = on_wall;
    for (const Xz guess : near_critical_points(field(psi_), 1)) {
        const auto point = critical_point(field(psi_), guess, 1);
        if (!point || std::abs(field(psi_).at(*point)[0] - on_wall) <= 1.000001 * std::abs(axis_psi_ - on_wall))
            continue;
        axis_ = *point;
        axis_psi_ = field(psi_).at(axis_)[0];
    }
    return axis_psi_ != on_wall;
}

double FluxSurfaces::reach(Xz ray) const {
    const double rising = field(psi_).at(axis_)[3];
    const auto goes_on = [&](double distance) {
        if (!mesh_.holds_plasma_at(axis_ + ray * distance)) return false;
        const Jet psi = field(psi_).at(axis_ + ray * distance);
        return rising * dot(ray, {psi[1], psi[2]}) > 0;
    };
    const auto stride = [&](double distance) {
        return mesh_.scale(mesh_.triangles()[mesh_.nearest(axis_ + ray * distance)][0]) / 2;
    };
    double distance = 0;
    while (goes_on(distance + stride(distance))) distance += stride(distance);
    const double last = stride(distance);
    for (int halvings = 1; halvings < 16; ++halvings)
        if (goes_on(distance + std::ldexp(last, -halvings))) distance += std::ldexp(last, -halvings);
    return distance;
}

FluxSurfaces::Surface FluxSurfaces::trace(double level, int rays) const {
    Surface surface{level, {}, 0};
    for (int n = 0; n < rays; ++n) {
        const Xz ray = ray_of(n, rays);
        const int before = n * ray_count / rays;
        // Newton's method, within a bracket.
        double low = 0;
        double high = n * ray_count % rays == 0 ? reaches_[before]
                                                : std::min(reaches_[before], reaches_[(before + 1) % ray_count]) * 1.05;
        double distance = high * std::sqrt(level);
        Crossing crossing{};
        for (int pass = 0; pass < 40; ++pass) {
            crossing.at = axis_ + ray * distance;
            crossing.triangle = mesh_.nearest(crossing.at, Vertex::plasma);
            const Jet psi = field(psi_).in(crossing.triangle, crossing.at);
            crossing.gradient = {psi[1], psi[2]};
            const double excess = (psi[0] - axis_psi_) / (edge_psi_ - axis_psi_) - level;
            const double step = excess * (edge_psi_ - axis_psi_) / dot(ray, crossing.gradient);
            if (std::abs(step) < 1e-9 * distance) break;
            (excess > 0 || step * excess < 0 ? high : low) = distance;
            distance = distance - step > low && distance - step < high ? distance - step : (low + high) / 2;
        }
        const double radius = space_.toroidal().torus ? crossing.at.x : 1;
        crossing.pitch = radius * radius / field(f_big_).in(crossing.triangle, crossing.at)[0];
        crossing.travel = two_pi / rays * distance * radius / (crossing.pitch * dot(ray, crossing.gradient));
        surface.travel += crossing.travel;
        surface.crossings.push_back(crossing);
    }
    return surface;
}

std::string FluxSurfaces::safety_factor() const {
    std::string table = "r,psi_n,q\n";
    for (const Surface& surface : surfaces_)
        table += fmt::format("{},{},{}\n", surface.crossings[0].at.x - axis_.x, surface.level,
                             std::abs(surface.travel) / turn_);
    return table;
}

// Along a line dψ/dφ = a cos ζ, and the wave's phase ζ slips as dζ/dφ = k (q′/q) δψ. That is a pendulum, whose
// separatrix is 4 √(a q / k q′) wide in ψ.
std::string FluxSurfaces::resonances(const HostVector& wave, int n) const {
    const double k = two_pi * n / turn_;
    const double applied = space_.applied().wavenumber;  // the wave of -k is its conjugate
    const bool has_coils = !coils_.empty() && std::abs(std::abs(applied) - std::abs(k)) < 1e-9 * std::abs(k);
    const auto turns = [&](const Surface& surface) { return std::abs(k * surface.travel) / two_pi; };
    const auto field_across = [&](const Crossing& at) {
        const auto slopes = [&](const char* name, int set) {
            const Jet u = HostField(mesh_, space_.triangles(), wave.first(mhd_form().unknown(name), set), wave.stride())
                              .in(at.triangle, at.at);
            return Xz{u[1], u[2]};
        };
        std::array<double, 2> parts{};
        for (int set = 0; set < 2; ++set) {
            Xz poloidal = slopes("psi", set).turned() * (space_.toroidal().torus ? 1 / at.at.x : 1) +
                          slopes("f", 1 - set) * (set == 0 ? k : -k);
            const int row = set == 0 ? Applied::real_row : Applied::imaginary_row;
            if (has_coils)
                poloidal = poloidal + Xz{field(coils_[row]).in(at.triangle, at.at)[0],
                                         field(coils_[row + 2]).in(at.triangle, at.at)[0]} *
                                          (set == 1 && applied * k < 0 ? -1.0 : 1.0);
            parts[set] = dot(poloidal, at.gradient) * at.pitch;
        }
        return Complex(parts[0], parts[1]);
    };
    std::string rows;
    for (std::size_t outer = 1; outer < surfaces_.size(); ++outer) {
        const Surface& inside = surfaces_[outer - 1];
        const double rise = (turns(surfaces_[outer]) - turns(inside)) / (surfaces_[outer].level - inside.level);
        const auto [least, most] = std::minmax({turns(inside), turns(surfaces_[outer])});
        for (int m = 1; m <= most_poloidal_number; ++m) {
            if (!(m > least && m <= most && most - least > 1e-6)) continue;
            double level = inside.level + (m - turns(inside)) / rise;
            level =
                std::clamp(level + (m - turns(trace(level, ray_count))) / rise, inside.level, surfaces_[outer].level);
            const Surface surface = trace(level, 8 * ray_count);
            const double apart = 0.05 * (surfaces_[outer].level - inside.level);
            const double shear = (turns(trace(level + apart, ray_count)) - turns(trace(level - apart, ray_count))) /
                                 (2 * apart * m * (edge_psi_ - axis_psi_));
            Complex amplitude = 0;
            double to_field = 0;
            double phi = -surface.crossings[0].travel / 2;
            for (const Crossing& at : surface.crossings) {
                amplitude += at.travel / surface.travel * field_across(at) * std::polar(1.0, k * (phi + at.travel / 2));
                to_field += at.travel / surface.travel * at.gradient.length() * at.pitch;
                phi += at.travel;
            }
            const Crossing& first = surface.crossings[0];
            const Complex outward = amplitude / to_field * std::copysign(1.0, first.gradient.x);
            rows += fmt::format("{},{},{},{},{},{},{},{}\n", m, n, std::abs(1.0 * m / n), first.at.x - axis_.x, level,
                                std::abs(outward), -std::arg(outward) * 360 / two_pi,
                                4 * std::sqrt(std::abs(amplitude) / std::abs(k * shear)) / std::abs(first.gradient.x));
        }
    }
    return rows;
}

}  // namespace flumen::xmhd
