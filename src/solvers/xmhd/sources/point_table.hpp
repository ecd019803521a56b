// The sources that pellets and an impurity work out for each step, at the points of this rank's elements.
#pragma once

#include "solvers/xmhd/assembly/points.hpp"

namespace flumen::xmhd {

/// What kernels need to fill it, one point each.
struct PointTable {
    /// The first four are the sources of mhd.form. Then each charge state has one.
    enum Line : int { particles, heat, electron_heat, ionised, neutrals };

    struct Place {
        const Element& element;
        int slice;
        int point;
        double* column;  // of its lines, a row apart
    };

    PointTable(const Space& space, double* table, int line_count)
        : elements(space.volume().elements.data()),
          basis(space.volume().patches.basis()),
          geometry(space.volume().patches.geometry()),
          toroidal(space.toroidal()),
          size(std::int64_t{space.volume().elements.count()} * toroidal.slices * patch_points),
          values(table),
          lines(line_count) {}

    FLUMEN_INLINE Place place(std::int64_t item) const {
        const Element& element = elements[item / patch_points / toroidal.slices];
        const int slice = static_cast<int>(item / patch_points % toroidal.slices);
        const int point = static_cast<int>(item % patch_points);
        const std::ptrdiff_t layer =
            (std::ptrdiff_t{element.patch} * toroidal.planes + element.plane) * toroidal.slices + slice;
        return {element, slice, point, values + layer * lines * row_size + point};
    }

    FLUMEN_INLINE double row(const Place& at, Geometry::Row which) const {
        return geometry[(std::ptrdiff_t{at.element.patch} * Geometry::rows + which) * row_size + at.point];
    }

    /// Of one of the `unknowns` of a whole vector.
    FLUMEN_INLINE double value(const Place& at, const double* whole, int unknowns, int unknown) const {
        const double* shapes = basis + std::ptrdiff_t{at.element.patch} * basis_size + at.point;
        double sum = 0;
        for (int k = 0; k < toroidal.sides * toroidal.depth; ++k) {
            for (int dof = 0; dof < triangle_dofs; ++dof) {
                const std::ptrdiff_t node = at.element.nodes[k / 2 * 3 + dof / vertex_dofs];
                sum += toroidal.shape[at.slice][0][k] * shapes[dof * row_size] *
                       whole[((node * unknowns + unknown) * toroidal.depth + k % 2) * vertex_dofs + dof % vertex_dofs];
            }
        }
        return sum;
    }

    const Element* elements;
    const double* basis;
    const double* geometry;
    Toroidal toroidal;
    std::int64_t size;  // points
    double* values;
    int lines;
};

}  // namespace flumen::xmhd
