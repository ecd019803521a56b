// Advection and anomalous transport through the faces between cells.
#include "linalg/planes/for_each_plane.hpp"
#include "solvers/edge/plasma/terms.hpp"

namespace flumen::edge {
namespace {

using linalg::for_each_plane;

/// `places` are four cells in a row, with the face in the middle.
FLUMEN_INLINE Fluxes advect(const Stage& stage, const int (&places)[4], Vec<double, 2> extends,
                            const Opening& opening) {
    const Primitives a = stage.star.primitives(places[0]);
    const Primitives b = stage.star.primitives(places[1]);
    const Primitives c = stage.star.primitives(places[2]);
    const Primitives d = stage.star.primitives(places[3]);
    const double sound_speed = stage.physics.sound_speed(b.ti + c.ti, b.te + c.te);
    const Primitives sides[2] = {reconstruct(stage.physics, a, b, c, extends[0], sound_speed),
                                 reconstruct(stage.physics, d, c, b, extends[1], sound_speed)};
    return marquina(stage.physics, sides, opening);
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
    for_each_plane("fluxes.sides", stage.grid.inner_faces, stage.grid.planes, [=] FLUMEN_DEVICE(int f, int k) {
        const GridView& grid = stage.grid;
        const Face& face = grid.faces[f];
        const Opening opening = stage.opening(face, k);
        const int places[4] = {grid.at(face.far[0], k), grid.at(face.cells[0], k), grid.at(face.cells[1], k),
                               grid.at(face.far[1], k)};
        Fluxes flux = advect(stage, places, face.extends, opening);
        add_transport(stage, face, k, flux);
        stage.store(flux, grid.at(f, k));
        stage.flux[flux::exb](grid.at(f, k)) = opening.exb;
    });
    if (stage.grid.planes == 1) return;
    for_each_plane("fluxes.planes", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const GridView& grid = stage.grid;
        const int places[4] = {grid.at(cell, grid.before(k)), grid.at(cell, k), grid.at(cell, grid.after(k)),
                               grid.at(cell, grid.after(grid.after(k)))};
        stage.store(advect(stage, places, {}, {grid.metric[cell].toroidal_area, 0, 0}),
                    grid.at(grid.toroidal_face(cell), k));
    });
}

}  // namespace flumen::edge
