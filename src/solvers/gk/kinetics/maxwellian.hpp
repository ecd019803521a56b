// Adds to g a Maxwellian times c0 + c1 v + c2 w^2, chosen so that its discrete moments are exactly the wanted ones.
// Include this only in files that CMake lists under KERNELS.
#pragma once

#include <numbers>

#include "solvers/gk/kinetics/book_entry.hpp"
#include "solvers/gk/kinetics/lanes.hpp"

namespace flumen::gk {

FLUMEN_INLINE double maxwellian(double mass, double density, double parallel, double perpendicular, double v,
                                double magnetic_energy) {
    constexpr double two_pi = 2 * std::numbers::pi;
    return density * mass / (two_pi * perpendicular) * std::sqrt(mass / (two_pi * parallel)) *
           std::exp(-mass * v * v / (2 * parallel) - magnetic_energy / perpendicular);
}

/// At one point, in unit time.
struct Injection {
    double velocity;  // of the Maxwellian
    double temperature;
    double particles;
    double flux;  // the integral of v
    double energy;
    double loss_rate = 0;  // f times this is taken away as well

    FLUMEN_INLINE bool is_nothing() const { return particles == 0 && flux == 0 && energy == 0 && loss_rate == 0; }
    /// The flux and the energy in the Maxwellian's frame.
    FLUMEN_INLINE double relative_flux() const { return flux - velocity * particles; }
    FLUMEN_INLINE double relative_energy(double mass) const {
        return energy - mass * velocity * (flux - velocity * particles / 2);
    }
};

namespace detail {

/// With x = (v - velocity) / speed and y = mu / mu_scale: exp(-x^2/2 - y) (c[0] + c[1] x + c[2] (x^2/2 + y)).
/// In moments, c is on a Maxwellian of unit density, and on its derivatives by its mean s and by T / tau.
struct ShapedMaxwellian {
    Injection wanted;
    double speed;
    double mu_scale;
    Real3 c;
    double mu_integral;
    int index;

    FLUMEN_INLINE double in_v(double x) const { return c[0] + x * (c[1] + c[2] * x / 2); }
};

FLUMEN_INLINE double determinant(const Real3& a, const Real3& b, const Real3& c) {
    return a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0]) + a[2] * (b[0] * c[1] - b[1] * c[0]);
}

FLUMEN_INLINE ShapedMaxwellian shape(const Stage& stage, int s, const Spot& at, const Injection& wanted) {
    const SpeciesView& kind = stage.phase.kinds[s];
    const Jacobian jacobian = Jacobian::of(stage.mesh.metrics[at.table], kind, stage.model.delta);
    ShapedMaxwellian result{
        wanted, std::sqrt(wanted.temperature / kind.mass), wanted.temperature / jacobian.field, {}, 0, at.index};
    if (wanted.is_nothing()) return result;
    if (stage.phase.spectrum.is_used()) {
        const double heat = wanted.relative_energy(kind.mass) / 1.5;
        result.c = {wanted.particles, wanted.relative_flux() / kind.thermal_speed,
                    (heat - wanted.particles * wanted.temperature) / reference_temperature(kind)};
        result.mu_integral = heat / jacobian.field;
        return result;
    }
    Vec<double, 5> x{};  // the sums of each power
    for (int j = 0; j < stage.phase.all_v; ++j) {
        const double value = (kind.v(j) - wanted.velocity) / result.speed;
        double term = kind.measure * jacobian(kind.v(j)) * std::exp(-value * value / 2);
        for (int power = 0; power < 5; ++power, term *= value) x[power] += term;
    }
    Real3 y{};
    for (int k = 0; k < stage.phase.all_mu; ++k) {
        const double value = stage.phase.node(s, k).mu / result.mu_scale;
        double term = stage.phase.node(s, k).weight * std::exp(-value);
        for (int power = 0; power < 3; ++power, term *= value) y[power] += term;
    }
    const Real3 by_one{x[0] * y[0], x[1] * y[0], x[2] / 2 * y[0] + x[0] * y[1]};
    const Real3 by_x{by_one[1], x[2] * y[0], x[3] / 2 * y[0] + x[1] * y[1]};
    const Real3 by_energy{by_one[2], by_x[2], x[4] / 4 * y[0] + x[2] * y[1] + x[0] * y[2]};
    const Real3 moments{wanted.particles, wanted.relative_flux() / result.speed,
                        wanted.relative_energy(kind.mass) / wanted.temperature};
    const double scale = 1 / determinant(by_one, by_x, by_energy);
    result.c = {scale * determinant(moments, by_x, by_energy), scale * determinant(by_one, moments, by_energy),
                scale * determinant(by_one, by_x, moments)};
    result.mu_integral = result.mu_scale * ((result.c[0] * x[0] + result.c[1] * x[1] + result.c[2] * x[2] / 2) * y[1] +
                                            result.c[2] * x[0] * y[2]);
    return result;
}

template <class Lanes>
FLUMEN_KERNEL void add_on_grid(const Stage& stage, int s, const ShapedMaxwellian added, const Lanes& own,
                               const double* f, double* g) {
    const SpeciesView kind = stage.phase.kinds[s];
    typename Lanes::Values bell;
    typename Lanes::Values shaped;
    own.each([&](Lane lane) {
        const double x = (kind.v(stage.phase.v.first + lane) - added.wanted.velocity) / added.speed;
        bell[lane] = std::exp(-x * x / 2);
        shaped[lane] = bell[lane] * added.in_v(x);
    });
    for (int k = stage.phase.mu.first; k < stage.phase.mu.end(); ++k) {
        const double y = stage.phase.node(s, k).mu / added.mu_scale;
        const double fall = std::exp(-y);
        const std::ptrdiff_t row = stage.row(stage.phase.layer(s, k), added.index);
        own.each([&](Lane lane) {
            g[row + lane] +=
                fall * (shaped[lane] + added.c[2] * y * bell[lane]) - added.wanted.loss_rate * f[row + lane];
        });
    }
}

/// The moments of the Maxwellian, with `spectrum.hermite` + 2 zeros before them.
FLUMEN_KERNEL void expand(const Spectrum& spectrum, const SpeciesView& kind, const Injection& wanted, double* bell) {
    const double excess = wanted.temperature / reference_temperature(kind) - 1;
    for (int n = 1; n <= spectrum.hermite + 2; ++n) bell[-n] = 0;
    each_hermite(spectrum.hermite, wanted.velocity / kind.thermal_speed, excess,
                 [&](int p, double value) { bell[p] = value; });
    for (int lane = spectrum.hermite; lane < spectrum.size(); ++lane)
        bell[lane] = -excess * bell[lane - spectrum.hermite];
}

template <class Lanes>
FLUMEN_KERNEL void add_in_moments(const Stage& stage, int s, const ShapedMaxwellian added, const double* bell,
                                  const Lanes& own, const double* f, double* g) {
    const Spectrum spectrum = stage.phase.spectrum;
    const std::ptrdiff_t row = stage.row(stage.phase.layer(s, 0), added.index);
    own.each([&](int lane) {
        const double warmed = spectrum[ladder::pair][lane] / 2 * bell[lane - 2] -
                              spectrum[ladder::j][lane] * bell[lane - spectrum.hermite];
        g[row + lane] += added.c[0] * bell[lane] + added.c[1] * spectrum[ladder::root][lane] * bell[lane - 1] +
                         added.c[2] * warmed - added.wanted.loss_rate * f[row + lane];
    });
}

FLUMEN_KERNEL void account(const Stage& stage, int s, book::Term term, const Spot& at, const ShapedMaxwellian& added) {
    const SpeciesView& kind = stage.phase.kinds[s];
    const Injection& wanted = added.wanted;
    const auto lost = [&](int which) { return wanted.loss_rate * stage.moments(s, which, at.index); };
    stage.current_rate[at.index] += kind.charge * (wanted.flux - lost(moment::flux));
    if (term == book::none || stage.books.data == nullptr) return;
    const double squares = 2 * (wanted.energy - stage.mesh.metrics[at.table].field * added.mu_integral) / kind.mass;
    const double sign = book::brings(term) ? 1 : -1;
    enter_in_books(stage, s, term, at,
                   {sign * (wanted.particles - lost(moment::density)), sign * (squares - lost(moment::v_squared)),
                    sign * (added.mu_integral - lost(moment::mu))});
}

}  // namespace detail

/// `injection(spot)` says what species `s` gets in one block. That enters the books under `term`.
template <class Prescribe>
void add_maxwellian(const char* name, const Stage& stage, int s, const double* f, double* g, book::Term term,
                    const Prescribe& injection) {
    using detail::ShapedMaxwellian;
    const int lanes = stage.phase.v.count;
    const Tiling tiling(stage.mesh, stage.mesh.active, lanes);
    const Spectrum spectrum = stage.phase.spectrum;
    const int lead = spectrum.hermite + 2;
    const int bell_size = spectrum.is_used() ? (lead + lanes) | 1 : 0;  // odd, against bank conflicts
    const exec::TileShape shape{tiling.length * (doubles_in<ShapedMaxwellian> + bell_size), 256};
    exec::for_each_tile(name, tiling.tiles(), shape, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const int count = tiling.count(stage.mesh, team.tile);
        auto* shapes = reinterpret_cast<ShapedMaxwellian*>(team.scratch);
        const auto bell = [&](int n) {
            return reinterpret_cast<double*>(shapes + tiling.length) + n * bell_size + lead;
        };
        team.for_each(count, [&](int n) {
            const Spot at = tiling.spot(stage.mesh, team.tile, n);
            shapes[n] = detail::shape(stage, s, at, injection(at));
            if (shapes[n].wanted.is_nothing()) return;
            if (spectrum.is_used()) detail::expand(spectrum, stage.phase.kinds[s], shapes[n].wanted, bell(n));
            if (stage.phase.leads_species()) detail::account(stage, s, term, at, shapes[n]);
        });
        team.barrier();
        for_each_row(team, count, lanes, [&](int n, const Lanes& own) {
            if (shapes[n].wanted.is_nothing()) return;
            if (spectrum.is_used())
                detail::add_in_moments(stage, s, shapes[n], bell(n), own, f, g);
            else
                detail::add_on_grid(stage, s, shapes[n], own, f, g);
        });
    });
}

}  // namespace flumen::gk
