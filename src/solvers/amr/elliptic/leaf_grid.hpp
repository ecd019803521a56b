// What both multigrids coarsen first: the leaves of the mesh, each with 2^shift cells along an edge. Arrays hold a
// block for each leaf, own and then foreign, and no ghosts.
#pragma once

#include "solvers/amr/mesh/tree.hpp"

namespace flumen::amr {

struct LeafGrid {
    TreeView tree;
    int shift;

    FLUMEN_INLINE int dimensions() const { return tree.geometry.dimensions; }
    FLUMEN_INLINE int edge() const { return 1 << shift; }
    FLUMEN_INLINE int cell_shift() const { return shift * dimensions(); }
    FLUMEN_INLINE int index(int leaf, const Int3& at) const {
        return (leaf << cell_shift()) + at[0] + ((at[1] + (at[2] << shift)) << shift);
    }
    FLUMEN_INLINE Int3 at(int number) const {
        return {number & (edge() - 1), number >> shift & (edge() - 1), number >> 2 * shift};
    }
    FLUMEN_INLINE Beside beside(int leaf, int face) const {
        return tree.beside[leaf * direction_count + direction_of_face(face)];
    }
    FLUMEN_INLINE int neighbor(int leaf, int face) const {
        return tree.neighbors[leaf * direction_count + direction_of_face(face)];
    }
};

}  // namespace flumen::amr
