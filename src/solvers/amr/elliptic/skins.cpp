#include "solvers/amr/elliptic/skins.hpp"

#include "solvers/amr/elliptic/octet.hpp"

namespace flumen::amr {
namespace {

/// The n-th of the cells along the faces of a leaf, face by face.
FLUMEN_INLINE int skin_cell(const PoissonGrid& grid, int leaf, int n) {
    const int face_shift = grid.cell_shift() - grid.shift;
    const int face = n >> face_shift;
    const int place = n & ((1 << face_shift) - 1);
    const int below_axis = grid.shift * (face / 2);
    const int low = place & ((1 << below_axis) - 1);
    return grid.index(leaf, {}) + low + (face % 2 * (grid.edge() - 1) << below_axis) + ((place - low) << grid.shift);
}

}  // namespace

void share_skins(const Mesh& mesh, int shift, double* x) {
    if (mesh.ranks().size() == 1) return;
    const PoissonGrid grid{{mesh.tree().view(), shift}};
    const Sharing sharing = mesh.tree().sharing();
    const int width = 2 * grid.tree.geometry.dimensions << (grid.cell_shift() - grid.shift);
    const int* items = sharing.route.sent_items();
    const int* leaves = sharing.leaves;
    auto* outbox = sharing.route.outbox<double>(comm::Route::Way::out, width);
    exec::for_each_tile("poisson.pack", sharing.route.sent(), [=] FLUMEN_DEVICE(const exec::Team& team) {
        team.for_each(width, [&](int n) {
            outbox[std::int64_t{team.tile} * width + n] = x[skin_cell(grid, leaves[items[team.tile]], n)];
        });
    });
    sharing.route.start();
    const auto* inbox = sharing.route.finish<double>();
    exec::for_each_tile("poisson.unpack", sharing.route.received(), [=] FLUMEN_DEVICE(const exec::Team& team) {
        for (int first = 0; first < width; first += width / grid.tree.geometry.dimensions) {  // the axes share cells
            team.for_each(width / grid.tree.geometry.dimensions, [&](int n) {
                x[skin_cell(grid, grid.tree.count + team.tile, first + n)] =
                    inbox[std::int64_t{team.tile} * width + first + n];
            });
            team.barrier();
        }
    });
}

}  // namespace flumen::amr
