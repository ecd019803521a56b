// Adds to g a Maxwellian times c0 + c1 v + c2 w^2, chosen so that its discrete moments are exactly the wanted ones.
// Include this only in files that CMake lists under KERNELS.
#pragma once

#include "solvers/gk/kinetics/lanes.hpp"
#include "solvers/gk/stage.hpp"

namespace flumen::gk {

/// At one point, in unit time.
struct Injection {
    double velocity;  // of the Maxwellian
    double temperature;
    double particles;
    double flux;  // the integral of v
    double energy;
    double loss_rate = 0;  // f times this is taken away as well

    FLUMEN_INLINE bool is_nothing() const { return particles == 0 && flux == 0 && energy == 0; }
};

namespace detail {

/// With x = (v - velocity) / speed and y = mu / mu_scale: exp(-x^2/2 - y) (c[0] + c[1] x + c[2] (x^2/2 + y)).
struct ShapedMaxwellian {
    Injection wanted;
    double speed;
    double mu_scale;
    Real3 c;
    double mu_integral;
    int index;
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
    const Real3 moments{
        wanted.particles, (wanted.flux - wanted.velocity * wanted.particles) / result.speed,
        (wanted.energy - kind.mass * wanted.velocity * (wanted.flux - wanted.velocity * wanted.particles / 2)) /
            wanted.temperature};
    const double scale = 1 / determinant(by_one, by_x, by_energy);
    result.c = {scale * determinant(moments, by_x, by_energy), scale * determinant(by_one, moments, by_energy),
                scale * determinant(by_one, by_x, moments)};
    result.mu_integral = result.mu_scale * ((result.c[0] * x[0] + result.c[1] * x[1] + result.c[2] * x[2] / 2) * y[1] +
                                            result.c[2] * x[0] * y[2]);
    return result;
}

}  // namespace detail

/// `injection(spot)` says what species `s` gets. If `is_source`, that enters the books.
template <class Prescribe>
void add_maxwellian(const char* name, const Stage& stage, int s, const double* f, double* g, bool is_source,
                    const Prescribe& injection) {
    using detail::ShapedMaxwellian;
    const int lanes = stage.phase.v.count;
    const Tiling tiling(stage.mesh, stage.mesh.active, lanes);
    const exec::TileShape shape{tiling.length * doubles_in<ShapedMaxwellian>, 256};
    exec::for_each_tile(name, tiling.tiles(), shape, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const SpeciesView kind = stage.phase.kinds[s];
        const int count = tiling.count(stage.mesh, team.tile);
        auto* shapes = reinterpret_cast<ShapedMaxwellian*>(team.scratch);
        team.for_each(count, [&](int n) {
            const Spot at = tiling.spot(stage.mesh, team.tile, n);
            const Injection wanted = injection(at);
            shapes[n] = detail::shape(stage, s, at, wanted);
            if (!stage.phase.leads_species()) return;
            stage.current_rate[at.index] +=
                kind.charge * (wanted.flux - wanted.loss_rate * stage.moments(s, moment::flux, at.index));
            if (!is_source || stage.books.data == nullptr) return;
            const double energy = wanted.energy + stage.potential_energy(kind, at.index) * wanted.particles +
                                  stage.fields(0, field::b, at.index) * shapes[n].mu_integral;
            stage.books.add(book::entry(s, book::source, book::particles), stage.mesh.volume(at) * wanted.particles,
                            team.tile);
            stage.books.add(book::entry(s, book::source, book::energy), stage.mesh.volume(at) * energy, team.tile);
        });
        team.barrier();
        for_each_row(team, count, lanes, [&](int n, const Lanes& own) {
            const ShapedMaxwellian added = shapes[n];
            if (added.wanted.is_nothing()) return;
            const auto x_of = [&](int lane) {
                return (kind.v(stage.phase.v.first + lane) - added.wanted.velocity) / added.speed;
            };
            Lanes::Values bell;
            Lanes::Values shaped;
            own.each([&](Lane lane) {
                const double x = x_of(lane);
                bell[lane] = std::exp(-x * x / 2);
                shaped[lane] = bell[lane] * (added.c[0] + x * (added.c[1] + added.c[2] * x / 2));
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
        });
    });
}

}  // namespace flumen::gk
