// The motion is J g_i = -sum_k w_ik f_k, and has no divergence. So w_ik (f_i + f_k) flows from point i to point k, as
// far as the weights are antisymmetric. What they lack of that is the defect.
#include "solvers/gk/kinetics/books.hpp"

#include "solvers/gk/kinetics/book_entry.hpp"
#include "solvers/gk/kinetics/lanes.hpp"
#include "solvers/gk/kinetics/motion.hpp"
#include "solvers/gk/mesh/for_each_point.hpp"

namespace flumen::gk {
namespace {

/// Calls `visit(plane offset, point, weight at each mu)` for each point of a stencil that does not evolve.
template <int nodes, class Visit>
FLUMEN_KERNEL void each_outlet(const Stage& stage, const Spot& at, const SpeciesView& kind,
                               const Vec<double, nodes>& mu, const Visit& visit) {
    const MeshView& mesh = stage.mesh;
    const FieldSlopes& slopes = stage.slopes[at.index];
    Vec<Motion, nodes> motions;
    FLUMEN_UNROLL
    for (int k = 0; k < nodes; ++k)
        motions[k] = motion_of(stage.model, mesh.metrics[at.table], slopes, kind, mu[k], false);
    const auto at_nodes = [&](const auto& weight) {
        Vec<Quadratic, nodes> weights;
        FLUMEN_UNROLL
        for (int k = 0; k < nodes; ++k) weights[k] = weight(motions[k], mu[k]);
        return weights;
    };
    const Outlets outlets = mesh.outlets[at.table];
    const auto points = plane_stencil(at.point, mesh.rows[at.table]);
    const double bracket = bracket_factor(stage, at);
    for (int n = 0; n < plane_stencil_size; ++n) {
        if ((outlets.in_plane >> n & 1) == 0) continue;
        visit(0, points[n], at_nodes([&](const Motion& motion, double own_mu) {
                  Quadratic weight{};
                  if (const int way = n < 8 ? n / 2 : n - 8; n >= 8 || n % 2 == 0)
                      weight = (way % 2 == 0 ? motion.speed[0] : motion.speed[1]) *
                               ((way < 2 ? 1 : -1) * (n < 8 ? 8 : -1) / (12 * mesh.spacing[way % 2]));
                  if (n < 8) {
                      weight.constant += bracket / kind.charge * field_energy(kind, own_mu, [&](int which) {
                                             return slopes.bracket[which][n];
                                         });
                      weight.linear -= bracket * slopes.bracket[field::a][n];
                  }
                  return weight;
              }));
    }
    const Landings& landings = mesh.landings[at.table];
    for (int n = 0; n < 4; ++n) {
        if (outlets.at_landings[n] == 0) continue;
        const Real4 x = cubic_weights(landings.x[n]);
        const Real4 y = cubic_weights(landings.y[n]);
        const double slope = AlongField::of(landings.length).slope[n];
        for (int entry = 0; entry < 16; ++entry)
            if ((outlets.at_landings[n] >> entry & 1) != 0)
                visit(plane_offset(n), mesh.landing_rows[at.table][n][entry / 4] + entry % 4,
                      at_nodes([&](const Motion& motion, double) {
                          return motion.speed[2] * slope * (y[entry / 4] * x[entry % 4]);
                      }));
    }
}

template <int lanes_a_thread>
void book_boundary(const Stage& stage, const PlaneStack& f, int s) {
    const std::ptrdiff_t width = stage.phase.v.count;
    Tiling tiling(stage.mesh, stage.mesh.active, stage.phase.v.count);
    if (exec::on_gpu) tiling.shorten(320 / stage.phase.v.count);
    exec::for_each_tile(
        "gk.boundary_flux", tiling.tiles(), {2 * tiling.length * stage.phase.v.count, 160},
        [=] FLUMEN_DEVICE(const exec::Team& team) {
            const SpeciesView kind = stage.phase.kinds[s];
            const int count = tiling.count(stage.mesh, team.tile);
            for_each_row<lanes_a_thread>(
                team, count, stage.phase.v.count, [&](int n, const LanesOf<lanes_a_thread>& lanes) {
                    const Spot at = tiling.spot(stage.mesh, team.tile, n);
                    if (!stage.mesh.outlets[at.table].any()) return;
                    double* sums = team.scratch + 2 * n * width;  // over mu: of the flux, and of mu times it
                    lanes.each([&](Lane lane) { sums[lane] = sums[width + lane] = 0; });
                    for (int k = stage.phase.mu.first; k < stage.phase.mu.end(); ++k) {
                        const MuNode node = stage.phase.node(s, k);
                        const auto own = lanes.read(f(stage.phase.layer(s, k), at.plane) + at.point * width);
                        typename LanesOf<lanes_a_thread>::Values flux;
                        lanes.each([&](Lane lane) { flux[lane] = 0; });
                        each_outlet<1>(
                            stage, at, kind, {node.mu}, [&](int offset, int point, const Vec<Quadratic, 1> weight) {
                                const auto other =
                                    lanes.read(f(stage.phase.layer(s, k), at.plane + offset) + point * width);
                                const int first = stage.phase.v.first;
                                lanes.each([&](Lane lane) {
                                    flux[lane] += weight[0](kind.v(first + lane)) * (own[lane] + other[lane]);
                                });
                            });
                        lanes.each([&](Lane lane) {
                            sums[lane] += node.weight * flux[lane];
                            sums[width + lane] += node.weight * node.mu * flux[lane];
                        });
                    }
                });
            team.barrier();
            team.for_each(count, [&](int n) {
                const Spot at = tiling.spot(stage.mesh, team.tile, n);
                if (stage.mesh.outlets[at.table].any())
                    enter_in_books(stage, s, book::boundary, at, 1, team.scratch + 2 * n * width);
            });
        });
}

/// The weights are polynomials in v and mu, so the flux is the sum of a moment of each of four rows.
template <int lanes_a_thread>
void book_spectral_boundary(const Stage& stage, const PlaneStack& f, int s) {
    const std::ptrdiff_t width = stage.phase.v.count;
    Tiling tiling(stage.mesh, stage.mesh.active, stage.phase.v.count);
    if (exec::on_gpu) tiling.shorten(320 / stage.phase.v.count);
    exec::for_each_tile(
        "gk.boundary_moments", tiling.tiles(), {4 * tiling.length * stage.phase.v.count, 160},
        [=] FLUMEN_DEVICE(const exec::Team& team) {
            const SpeciesView kind = stage.phase.kinds[s];
            const int layer = stage.phase.layer(s, 0);
            const int count = tiling.count(stage.mesh, team.tile);
            for_each_piece<lanes_a_thread>(
                team, count, stage.phase.v.count, [&](int n, const PieceOf<lanes_a_thread>& lanes) {
                    const Spot at = tiling.spot(stage.mesh, team.tile, n);
                    if (!stage.mesh.outlets[at.table].any()) return;
                    const auto own = lanes.read(f(layer, at.plane) + at.point * width);
                    Vec<typename PieceOf<lanes_a_thread>::Values, 4> sums{};  // on 1, v, v^2 and mu
                    each_outlet<2>(stage, at, kind, {0, 1},
                                   [&](int offset, int point, const Vec<Quadratic, 2> weights) {
                                       const auto other = lanes.read(f(layer, at.plane + offset) + point * width);
                                       const Real4 factors{weights[0].constant, weights[0].linear, weights[0].square,
                                                           weights[1].constant - weights[0].constant};
                                       lanes.each([&](Lane lane) {
                                           FLUMEN_UNROLL
                                           for (int k = 0; k < 4; ++k)
                                               sums[k][lane] += factors[k] * (own[lane] + other[lane]);
                                       });
                                   });
                    FLUMEN_UNROLL
                    for (int k = 0; k < 4; ++k)
                        lanes.each(
                            [&](Lane lane) { lanes.within(team.scratch + (4 * n + k) * width)[lane] = sums[k][lane]; });
                });
            team.barrier();
            team.for_each(count, [&](int n) {
                const Spot at = tiling.spot(stage.mesh, team.tile, n);
                if (!stage.mesh.outlets[at.table].any()) return;
                const double field = stage.mesh.metrics[at.table].field;
                const auto row = [&](int k) {
                    return Expansion<>(stage.phase.spectrum, kind, field, team.scratch + (4 * n + k) * width);
                };
                const auto flux = [&](int a, int b) {
                    return (row(0).moment(a, b) + row(1).moment(a + 1, b) + row(2).moment(a + 2, b) +
                            row(3).moment(a, b + 1)) /
                           field;
                };
                enter_in_books(stage, s, book::boundary, at, {flux(0, 0), flux(2, 0), flux(0, 1)});
            });
        });
}

}  // namespace

void book_boundary_and_work(const Stage& stage, const PlaneStack& f) {
    for (int s = stage.phase.species.first; s < stage.phase.species.end(); ++s) {
        with_width(stage.phase.v.count, [&](auto width) {
            constexpr int lanes = decltype(width)::value;
            stage.phase.spectrum.is_used() ? book_spectral_boundary<lanes>(stage, f, s)
                                           : book_boundary<lanes>(stage, f, s);
        });
        if (stage.model.applied_field == 0 || !stage.phase.leads_species()) continue;
        integrate("gk.applied_work", stage.mesh, stage.books, book::entry(s, book::source, book::energy),
                  [=] FLUMEN_DEVICE(const Spot& at) {
                      return stage.model.applied_field * stage.phase.kinds[s].charge *
                             stage.moments(s, moment::flux, at.index);
                  });
    }
}

}  // namespace flumen::gk
