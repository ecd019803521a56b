// The mesh as kernels see it.
#pragma once

#include <cstdint>

#include "solvers/amr/mesh/tree.hpp"

namespace flumen::amr {

/// Finds the cells in one direction from a block: in a neighbour itself, or in a patch that was filled beforehand.
struct alignas(8) Link {
    int origin;  // the index that the block's own cell (0, 0, 0) would have there
    std::uint16_t stride_y;
    std::uint16_t stride_z;

    FLUMEN_INLINE int cell(int i, int j, int k) const { return origin + i + j * stride_y + k * stride_z; }
};

struct MeshView {
    Geometry geometry;
    const Leaf* leaves;
    const Link* links;     // [leaf][direction]
    const Beside* beside;  // likewise

    /// The direction in which a cell, counted from the block's first, lies.
    FLUMEN_INLINE int direction_to(int i, int j, int k) const {
        return direction_of(i >> geometry.block_shift, j >> geometry.block_shift, k >> geometry.block_shift);
    }

    /// The index in the fields of a cell of a leaf or of its halo.
    FLUMEN_INLINE int cell(int leaf, int i, int j, int k) const {
        return links[leaf * direction_count + direction_to(i, j, k)].cell(i, j, k);
    }
    FLUMEN_INLINE int cell(int leaf, const Int3& at) const { return cell(leaf, at[0], at[1], at[2]); }
};

/// Some of this rank's leaves.
struct Blocks {
    const int* list;  // null for the first `count`
    int count;

    FLUMEN_INLINE int leaf(int n) const { return list != nullptr ? list[n] : n; }
};

}  // namespace flumen::amr
