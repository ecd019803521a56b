// One grid of multigrid.hpp. Its equations are integrated over their cells:
//     mass x + Σ over the faces of conductance (x - x beyond the face) = b
#pragma once

#include "exec/for_each.hpp"
#include "solvers/amr/elliptic/leaf_grid.hpp"

namespace flumen::amr {

struct GridView : LeafGrid {
    double* mass;
    double* conductances;         // [leaf][axis][face]
    double* skins;                // [leaf][face][place]: the values in the cells along each face, of foreign leaves too
    double* weights;              // likewise, the conductances of those faces
    double* ghosts;               // likewise, the values beyond them
    Vec<bool, face_count> fixed;  // walls at which x is zero; nothing crosses the others

    FLUMEN_INLINE int cells() const { return 1 << cell_shift(); }
    FLUMEN_INLINE int face_cells() const { return 1 << (shift * (dimensions() - 1)); }
    FLUMEN_INLINE int skin_cells() const { return 2 * dimensions() * face_cells(); }

    /// The cells of a face are numbered along the other two axes, the lower axis fastest.
    FLUMEN_INLINE int place(int axis, const Int3& at) const {
        return (axis == 0 ? at[1] : at[0]) + ((axis == 2 ? at[1] : at[2]) << shift);
    }
    FLUMEN_INLINE Int3 on_face(int face, int place) const {
        const int normal = face % 2 * (edge() - 1);
        const int first = place & (edge() - 1);
        const int second = place >> shift;
        if (face < 2) return {normal, first, second};
        return face < 4 ? Int3{first, normal, second} : Int3{first, second, normal};
    }
    FLUMEN_INLINE std::int64_t in_skin(int leaf, int face, int place) const {
        return std::int64_t{leaf} * skin_cells() + (face * face_cells() + place);
    }

    FLUMEN_INLINE double& conductance(int leaf, int face, const Int3& at) const {
        const int axis = face / 2;
        const int layer = (axis == 0 ? at[0] : (axis == 1 ? at[1] : at[2])) + face % 2;
        const std::int64_t first = (std::int64_t{leaf} * dimensions() + axis) * (cells() + face_cells());
        return conductances[first +
                            (axis == 0 ? layer + (edge() + 1) * place(0, at) : layer * face_cells() + place(axis, at))];
    }

    FLUMEN_INLINE bool is_outer(int face, const Int3& at) const { return at[face / 2] == face % 2 * (edge() - 1); }

    /// The distance to the value beyond an outer face, in cells.
    FLUMEN_INLINE double distance(int leaf, int face) const {
        const Beside there = beside(leaf, face);
        if (there == Beside::wall) return fixed[face] ? 0.5 : exec::infinity;
        return there == Beside::coarser ? 1.5 : (there == Beside::finer ? 0.75 : 1);
    }

    /// The ghosts must be those of `x`.
    FLUMEN_INLINE double beyond(const double* x, int leaf, int face, const Int3& at) const {
        if (is_outer(face, at)) return ghosts[in_skin(leaf, face, place(face / 2, at))];
        return x[index(leaf, at) + (2 * (face % 2) - 1) * (1 << (shift * (face / 2)))];
    }

    struct Row {
        double product;
        double diagonal;
    };

    FLUMEN_INLINE Row row(const double* x, int leaf, const Int3& at) const {
        const int i = index(leaf, at);
        Row row{mass[i] * x[i], mass[i]};
        FLUMEN_UNROLL
        for (int face = 0; face < face_count; ++face) {
            if (face / 2 == dimensions()) continue;
            const double g = conductance(leaf, face, at);
            row.product += g * (x[i] - beyond(x, leaf, face, at));
            row.diagonal += g;
        }
        return row;
    }
};

/// Calls `body(leaf, at, index)` for each cell.
template <class Body>
void foreach_unknown(const char* name, const GridView& grid, const Body& body) {
    const int shift = grid.shift * grid.dimensions();
    exec::for_each(name, std::int64_t{grid.tree.count} << shift,
                   [=] FLUMEN_DEVICE(int index) { body(index >> shift, grid.at(index & (grid.cells() - 1)), index); });
}

/// Calls `body(leaf, face, place)` for each outer face of each leaf.
template <class Body>
void foreach_outer_face(const char* name, const GridView& grid, const Body& body) {
    const int shift = grid.shift * (grid.dimensions() - 1);
    exec::for_each(name, std::int64_t{grid.tree.count} * grid.skin_cells(), [=] FLUMEN_DEVICE(std::int64_t item) {
        const int side = static_cast<int>(item >> shift);
        const int leaf = grid.dimensions() == 3 ? side / 6 : side / 4;
        body(leaf, side - 2 * grid.dimensions() * leaf, static_cast<int>(item) & (grid.face_cells() - 1));
    });
}

}  // namespace flumen::amr
