// From a point to the cell that holds it. A point on a face goes to the upper cell.
#pragma once

#include "solvers/amr/mesh/tree.hpp"

namespace flumen::amr {

/// Counted from the domain's first, on the finest level that the mesh may have.
FLUMEN_INLINE Int3 finest_cell_at(const Geometry& geometry, const Real3& point) {
    const Real3 inverse_spacing = geometry.inverse_spacing(geometry.levels);
    Int3 cell{};
    FLUMEN_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const int last = (geometry.roots[axis] << (geometry.block_shift + geometry.levels)) - 1;
        cell[axis] = smaller(static_cast<int>((point[axis] - geometry.lower[axis]) * inverse_spacing[axis]), last);
    }
    return cell;
}

FLUMEN_INLINE BlockKey block_around(const Geometry& geometry, const Int3& finest_cell, int level) {
    const int shift = geometry.levels - level + geometry.block_shift;
    return {{finest_cell[0] >> shift, finest_cell[1] >> shift, finest_cell[2] >> shift}, level};
}

FLUMEN_INLINE Int3 cell_around(const Geometry& geometry, const Int3& finest_cell, int level) {
    const auto along = [&](int axis) {
        return finest_cell[axis] >> (geometry.levels - level) & (geometry.block() - 1);
    };
    return {along(0), along(1), along(2)};
}

/// -1 if the leaf is another rank's.
FLUMEN_INLINE int leaf_around(const TreeView& tree, const Int3& finest_cell) {
    for (int level = 0; level <= tree.geometry.levels; ++level)
        if (const int leaf = tree.find(block_around(tree.geometry, finest_cell, level)); leaf >= 0)
            return leaf < tree.count ? leaf : -1;
    return -1;
}

}  // namespace flumen::amr
