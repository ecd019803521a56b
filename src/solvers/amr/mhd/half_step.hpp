// In 2D, v_z times the half-step field through a face is a flux of B_z, which cancels only if that field has no
// divergence. At a level jump the coarse cell takes the fine cells' flux, so its other faces must follow.
#pragma once

#include "solvers/amr/hydro/gas.hpp"
#include "solvers/amr/mesh/edges.hpp"

namespace flumen::amr {

/// After `match_edges`. `before` has its halos. Calls `corrected(leaf, index)` for each cell that it changes.
template <class Corrected>
void match_half_step(const Mesh& mesh, const EdgeJob& job, const GasView& before, const Corrected& corrected) {
    if (job.skins.values == nullptr || job.skins.dimensions == 3) return;
    const TreeView tree = mesh.tree().view();
    const MeshView view = mesh.view();
    exec::for_each_tile("hydro.half_step", tree.count, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const int leaf = team.tile;
        if ((job.only_where != nullptr && job.only_where[leaf] == 0) || !touches(view, leaf, Beside::finer)) return;
        const Real3 inverse_spacing = view.geometry.inverse_spacing(view.leaves[leaf].key.level);
        const auto speed = [&](const Int3& at) {
            const int index = view.cell(leaf, at);
            return before.fields(field::momentum + 2, index) / before.fields(field::density, index);
        };
        team.for_each(view.geometry.block_cells(), [&](int number) {
            const Int3 at = view.geometry.cell_in_block(number);
            Vec<Vec<double, 2>, 3> curl{};
            add_curl<2>(curl, inverse_spacing, [&](const Int3& step) {
                return excess_of_finer<2>(tree, job.skins.half_step(), leaf, {at[0] + step[0], at[1] + step[1], 0});
            });
            double change = 0;
            FLUMEN_UNROLL
            for (int face = 0; face < 4; ++face) {
                const int outward = 2 * (face % 2) - 1;
                Int3 next = at;
                next[face / 2] += outward;
                const Beside beside = view.beside[leaf * direction_count + view.direction_to(next[0], next[1], 0)];
                if (curl[face / 2][face % 2] == 0 || beside == Beside::finer) continue;
                change +=
                    outward * inverse_spacing[face / 2] * 0.5 * (speed(at) + speed(next)) * curl[face / 2][face % 2];
            }
            if (change == 0) return;
            job.faces(2, 0, view.cell(leaf, at)) -= job.factor * job.factor * change;
            corrected(leaf, view.cell(leaf, at));
        });
    });
}

}  // namespace flumen::amr
