#include "solvers/amr/elliptic/ghosts.hpp"

namespace flumen::amr {
namespace {

/// The two axes along a face.
FLUMEN_INLINE int along_face(int face, int n) { return n == 0 ? int{face < 2} : (face < 4 ? 2 : 1); }

/// The slopes stay within the coarse face, and cancel over the fine cells that share a coarse one: the fluxes match.
FLUMEN_KERNEL double from_coarser(const GridView& grid, int leaf, int face, int place, AtJumps how) {
    const int child = grid.tree.leaves[leaf].key.child_number();
    const int other = grid.neighbor(leaf, face);
    const auto fine = [&](int n) {
        return (child >> along_face(face, n) & 1) * grid.edge() + (place >> n * grid.shift & (grid.edge() - 1));
    };
    const double* coarse = grid.skins + grid.in_skin(other, face ^ 1, (fine(0) >> 1) + (fine(1) >> 1 << grid.shift));
    double value = *coarse;
    for (int n = 0; n < grid.dimensions() - 1 && how == AtJumps::sloped; ++n) {
        const int below = int{fine(n) >> 1 > 0};
        const int above = int{fine(n) >> 1 < grid.edge() - 1};
        const double slope = (coarse[above << n * grid.shift] - coarse[-(below << n * grid.shift)]) / (below + above);
        value += (fine(n) % 2 == 0 ? -0.25 : 0.25) * slope;
    }
    return value;
}

FLUMEN_KERNEL double from_finer(const GridView& grid, int leaf, int face, int place, AtJumps how) {
    double sum = 0;
    double total = 0;
    for (int piece = 0; piece < 1 << (grid.dimensions() - 1); ++piece) {
        int child = (1 - face % 2) << face / 2;
        int there = 0;
        for (int n = 0; n < grid.dimensions() - 1; ++n) {
            const int fine = 2 * (place >> n * grid.shift & (grid.edge() - 1)) + (piece >> n & 1);
            child |= fine >> grid.shift << along_face(face, n);
            there |= (fine & (grid.edge() - 1)) << n * grid.shift;
        }
        const auto i = grid.in_skin(grid.tree.finer_neighbor(leaf, direction_of_face(face), child), face ^ 1, there);
        const double weight = how == AtJumps::weighted ? grid.weights[i] : 1;
        sum += weight * grid.skins[i];
        total += weight;
    }
    return total > 0 ? sum / total : 0;
}

}  // namespace

void share_weights(const Mesh& mesh, const GridView& grid) {
    foreach_outer_face("multigrid.weights", grid, [=] FLUMEN_DEVICE(int leaf, int face, int place) {
        grid.weights[grid.in_skin(leaf, face, place)] = grid.conductance(leaf, face, grid.on_face(face, place));
    });
    mesh.share(grid.weights, grid.skin_cells());
}

void fill_ghosts(const Mesh& mesh, const GridView& grid, const double* x, AtJumps how) {
    foreach_outer_face("multigrid.skins", grid, [=] FLUMEN_DEVICE(int leaf, int face, int place) {
        grid.skins[grid.in_skin(leaf, face, place)] = x[grid.index(leaf, grid.on_face(face, place))];
    });
    mesh.share(grid.skins, grid.skin_cells());
    foreach_outer_face("multigrid.ghosts", grid, [=] FLUMEN_DEVICE(int leaf, int face, int place) {
        double& ghost = grid.ghosts[grid.in_skin(leaf, face, place)];
        switch (grid.beside(leaf, face)) {
            case Beside::wall: ghost = 0; break;
            case Beside::coarser: ghost = from_coarser(grid, leaf, face, place, how); break;
            case Beside::finer: ghost = from_finer(grid, leaf, face, place, how); break;
            default: ghost = grid.skins[grid.in_skin(grid.neighbor(leaf, face), face ^ 1, place)];
        }
    });
}

}  // namespace flumen::amr
