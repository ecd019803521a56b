// Advection and anomalous transport through the faces between cells.
#include "linalg/planes/for_each_plane.hpp"
#include "solvers/edge/plasma/reconstruction.hpp"
#include "solvers/edge/plasma/terms.hpp"

namespace flumen::edge {
namespace {

using linalg::for_each_plane;

template <bool has_ramp, int order>
FLUMEN_INLINE Fluxes advect(const Stage& stage, const Line<order>& line, const Opening& opening) {
    const Primitives cells[2] = {stage.star.primitives(line.places[0][0]), stage.star.primitives(line.places[1][0])};
    const double sound_speed = stage.physics.sound_speed(cells[0].ti + cells[1].ti, cells[0].te + cells[1].te);
    Primitives sides[2];
    FLUMEN_UNROLL
    for (int n = 0; n < 2; ++n) {
        const Primitives& near = cells[n];
        const auto positive = [&](int which, double value) {
            return bounded(value, line.step(stage.star[which], n, value));
        };
        sides[n] = {
            positive(field::density, near.n),
            near.u + bounded_flow(stage.physics, near.ti, line.step(stage.star[field::velocity], n, sound_speed)),
            positive(field::ion_temperature, near.ti), positive(field::electron_temperature, near.te)};
    }
    return marquina<has_ramp>(stage.physics, sides, opening);
}

/// Diffusing particles carry their momentum and heat with them.
FLUMEN_INLINE void add_transport(const Stage& stage, const Face& face, int k, Fluxes& flux) {
    const Transport& transport = face.transport;
    const Primitives a = stage.star.primitives(stage.grid.at(face.cells[0], k));
    const Primitives b = stage.star.primitives(stage.grid.at(face.cells[1], k));
    const Primitives mean{(a.n + b.n) / 2, (a.u + b.u) / 2, (a.ti + b.ti) / 2, (a.te + b.te) / 2};
    // The part that a skewed cell adds could take more of a positive quantity than a cell has.
    const double across = face.gradient[0].across + face.gradient[1].across;
    const auto gradient = [&](int which, double first, double second) {
        const double whole = stage.grid.gradient(face, k, stage.star[which]);
        return larger(across * (second - 2 * first), smaller(whole, across * (2 * second - first)));
    };
    const double particles = transport.pinch * mean.n - transport.particles * gradient(field::density, a.n, b.n);
    const double stress = -mean.n * transport.momentum * stage.grid.gradient(face, k, stage.star[field::velocity]);
    flux.particles += particles;
    flux.momentum += particles * mean.u + stress;
    flux.ion_energy += stage.physics.ion_energy(particles, mean.u, mean.ti) + stage.physics.mass * mean.u * stress -
                       mean.n * transport.ion_heat * gradient(field::ion_temperature, a.ti, b.ti);
    flux.electron_energy += 1.5 * particles * mean.te -
                            mean.n * transport.electron_heat * gradient(field::electron_temperature, a.te, b.te);
    const double largest = larger(larger(transport.particles, transport.momentum),
                                  larger(transport.vorticity, larger(transport.ion_heat, transport.electron_heat)));
    flux.speed += std::abs(transport.pinch) + 1.5 * largest * across;
}

template <int order, bool has_ramp = false>
void find_fluxes_at_order(const Stage& stage) {
    for_each_plane("fluxes.sides", stage.grid.inner_faces, stage.grid.planes, [=] FLUMEN_DEVICE(int f, int k) {
        const GridView& grid = stage.grid;
        const Face& face = grid.faces[f];
        const Opening opening = stage.opening(face, k);
        Fluxes flux = advect<has_ramp>(stage, Line<order>(grid, face, k), opening);
        add_transport(stage, face, k, flux);
        stage.store(flux, grid.at(f, k));
        stage.flux[flux::exb](grid.at(f, k)) = opening.exb;
    });
    if (stage.grid.planes == 1) return;
    for_each_plane("fluxes.planes", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const GridView& grid = stage.grid;
        stage.store(advect<has_ramp>(stage, Line<order>(grid, cell, k), {grid.metric[cell].toroidal_area, 0, 0}),
                    grid.at(grid.toroidal_face(cell), k));
    });
}

}  // namespace

void find_node_potentials(const Stage& stage, Values potential) {
    const GridView grid = stage.grid;
    const Values nodes = stage.node_potential;
    const double at_core = stage.core.mean_potential;
    linalg::sum_each_plane<double>("fluxes.nodes", grid.nodes, grid.planes, [=] FLUMEN_DEVICE(int node) {
        return linalg::series(
            grid.node_starts[node], grid.node_starts[node + 1],
            [=](int j, int k) {
                return grid.node_cells[j].weight * (potential(grid.at(grid.node_cells[j].at.row, k)) - at_core);
            },
            [=](int k, double sum) { nodes(grid.at(node, k)) = sum; });
    });
}

void find_fluxes(const Stage& stage) {
    if (stage.evaluates) return find_fluxes_at_order<3, true>(stage);
    stage.physics.weno == 5 ? find_fluxes_at_order<5>(stage) : find_fluxes_at_order<3>(stage);
}

}  // namespace flumen::edge
