#include "solvers/amr/gravity/isolated.hpp"

#include <algorithm>

#include "solvers/amr/elliptic/octet.hpp"
#include "solvers/amr/gravity/leaf_order.hpp"

namespace flumen::amr {
namespace {

/// Calls `add(index, face, point, spacing)` for each face of a cell that lies in a wall.
template <class Add>
void foreach_wall_face(const char* name, const Mesh& mesh, const Add& add) {
    const PoissonGrid grid{mesh.tree().view(), mesh.geometry().block_shift};
    exec::for_each_tile(name, mesh.blocks().count, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const Geometry& geometry = grid.tree.geometry;
        const BlockKey key = grid.tree.leaves[team.tile].key;
        for (int face = 0; face < face_count; ++face) {
            if (grid.beside(team.tile, face) != Beside::wall) continue;
            const double spacing = geometry.spacing(key.level, face / 2);
            team.for_each(geometry.face_cells(), [&](int place) {
                const Int3 at = cell_on_face(geometry, face, place);
                Real3 point = geometry.position(key, at);
                point[face / 2] += (face % 2 - 0.5) * spacing;
                add(grid.index(team.tile, at), face, point, spacing);
            });
            team.barrier();
        }
    });
}

}  // namespace

Multipoles expand(const Mesh& mesh, const double* source, double total) {
    const auto sums = sum_cells<3>("gravity.centre", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const double mass = source[in_leaf_order(cell)] * cell.mesh.geometry.cell_volume(cell.key.level);
        const Real3 x = cell.position();
        return Real3{mass * x[0], mass * x[1], mass * x[2]};
    });
    const Multipoles about{{sums[0] / total, sums[1] / total, sums[2] / total}};
    const auto moments = sum_cells<Multipoles::count>("gravity.multipoles", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const double mass = source[in_leaf_order(cell)] * cell.mesh.geometry.cell_volume(cell.key.level);
        Multipoles::Terms terms = about.harmonics(cell.position());
        FLUMEN_UNROLL
        for (int n = 0; n < Multipoles::count; ++n) terms[n] *= mass;
        return terms;
    });
    Multipoles found = about;
    std::ranges::copy(moments, found.moments.items);
    return found;
}

void add_walls_to_source(const Mesh& mesh, const Multipoles& outside, int axis, double* source) {
    foreach_wall_face("gravity.walls", mesh, [=] FLUMEN_DEVICE(int index, int /*face*/, Real3 point, double spacing) {
        const double step = 1e-3 * spacing;
        if (axis >= 0) point[axis] -= step / 2;
        double value = outside.potential(point);
        if (axis >= 0) {
            point[axis] += step;
            value = (value - outside.potential(point)) / step;
        }
        source[index] -= toward_wall * value / (spacing * spacing);
    });
}

void add_walls_to_pull(const Mesh& mesh, const Multipoles& outside, exec::FieldView pull) {
    foreach_wall_face("gravity.wall_pull", mesh,
                      [=] FLUMEN_DEVICE(int index, int face, const Real3& point, double spacing) {
                          pull(face / 2, index) -= (face % 2 - 0.5) * toward_wall * outside.potential(point) / spacing;
                      });
}

}  // namespace flumen::amr
