// The cells that a cloud overlaps, whatever their levels and ranks. The deposit and the pull both go by these shares.
#pragma once

#include "solvers/amr/particles/cloud.hpp"
#include "solvers/amr/particles/foreach_particle.hpp"

namespace flumen::amr {

/// The cells in and around a leaf.
struct Surroundings {
    const TreeView& tree;
    int leaf;
    BlockKey key;

    /// A cloud that reaches beyond a wall leaves that part in the cell inside. `at` counts cells, or their halves.
    FLUMEN_KERNEL Int3 inside(Int3 at, int halved) const {
        const int edge = tree.geometry.block() << halved;
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (tree.geometry.periodic[axis]) continue;
            if (key.at[axis] == 0) at[axis] = larger(at[axis], 0);
            if (key.at[axis] + 1 == tree.geometry.roots[axis] << key.level) at[axis] = smaller(at[axis], edge - 1);
        }
        return at;
    }

    FLUMEN_KERNEL int direction_to(const Int3& at, int halved) const {
        const int shift = tree.geometry.block_shift + halved;
        return direction_of(at[0] >> shift, at[1] >> shift, at[2] >> shift);
    }

    /// Of the cell that holds `at`. Only half cells may lie in a finer leaf.
    FLUMEN_KERNEL std::int64_t index_of(const Int3& at, int halved) const {
        const int shift = tree.geometry.block_shift;
        const int direction = direction_to(at, halved);
        const Beside beside = tree.beside[leaf * direction_count + direction];
        int child = 0;
        int cell = 0;
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            int there = beside == Beside::finer ? at[axis] : at[axis] >> halved;
            if (beside == Beside::coarser) there = ((key.at[axis] << shift) + there) >> 1;
            child |= (there >> shift & 1) << axis;
            cell |= (there & (tree.geometry.block() - 1)) << shift * axis;
        }
        const int other = beside == Beside::finer ? tree.finer_neighbor(leaf, direction, child)
                                                  : tree.neighbors[leaf * direction_count + direction];
        return std::int64_t{other} * tree.geometry.block_cells() + cell;
    }

    FLUMEN_KERNEL bool is_finer(const Int3& at, int halved) const {
        return tree.beside[leaf * direction_count + direction_to(at, halved)] == Beside::finer;
    }
};

/// Calls `visit(index, share)`, with an index in the order of the leaves that lies in a skin if the leaf is foreign.
template <class Visit>
FLUMEN_KERNEL void foreach_overlap(const TreeView& tree, const Particle& particle, bool is_nearest,
                                   const Visit& visit) {
    const Surroundings around{tree, particle.leaf(), tree.leaves[particle.leaf()].key};
    const Cloud cloud(tree.geometry, around.key, particle.position(), is_nearest);
    const int shift = tree.geometry.block_shift;
    // A GPU gains nothing by this short cut, since some thread of each warp cannot take it.
    const auto is_inner = [&](int axis) { return cloud.first[axis] >= 0 && cloud.first[axis] + 1 < 1 << shift; };
    if (!exec::on_gpu && is_inner(0) && is_inner(1) && is_inner(2))
        return cloud.foreach_cell([&](const Int3& at, double share) {
            visit(around.leaf * tree.geometry.block_cells() + at[0] + ((at[1] + (at[2] << shift)) << shift), share);
        });
    double held_back = 0;
    cloud.foreach_cell([&](const Int3& reached, double share) {
        const Int3 at = around.inside(reached, 0);
        const bool is_finer = around.is_finer(at, 0);
        held_back += is_finer ? share : 0;
        visit(around.index_of(is_finer ? Int3() : at, 0), is_finer ? 0 : share);
    });
    if (held_back == 0) return;
    // Finer cells get what a cloud of their own size would give them, and the particle's own cell the rest. Then any
    // two cells trade like shares, and an even sea of particles has an even density across the jump.
    Cloud(tree.geometry, around.key.child(0), particle.position(), false)
        .foreach_cell([&](const Int3& reached, double share) {
            const Int3 at = around.inside(reached, 1);
            if (!around.is_finer(at, 1)) return;
            held_back -= share;
            visit(around.index_of(at, 1), share);
        });
    visit(around.index_of(Cloud(tree.geometry, around.key, particle.position(), true).first, 0), held_back);
}

}  // namespace flumen::amr
