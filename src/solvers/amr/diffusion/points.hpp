// Means and derivatives at a face or a centre. `at(n, offset)` gives input n of the cell that far away.
#pragma once

#include "solvers/amr/mesh/geometry.hpp"

namespace flumen::amr {

/// The lower face of a cell.
template <int axis, class At>
struct Face {
    static constexpr bool is_curved = false;
    const At& at;
    const Real3& inverse_spacing;

    FLUMEN_INLINE double mean(int n) const { return 0.5 * (beside(n, -1, axis, 0) + beside(n, 0, axis, 0)); }

    FLUMEN_INLINE double derivative(int n, int along) const {
        if (along == axis) return (beside(n, 0, axis, 0) - beside(n, -1, axis, 0)) * inverse_spacing[axis];
        return 0.25 * inverse_spacing[along] *
               ((beside(n, 0, along, 1) - beside(n, 0, along, -1)) +
                (beside(n, -1, along, 1) - beside(n, -1, along, -1)));
    }

private:
    FLUMEN_INLINE double beside(int n, int across, int along, int step) const {
        Int3 offset{};
        offset[along] = step;
        offset[axis] = across;
        return at(n, offset);
    }
};

template <class At>
struct Centre {
    const At& at;
    const Real3& inverse_spacing;

    FLUMEN_INLINE double mean(int n) const { return at(n, Int3{}); }

    FLUMEN_INLINE double derivative(int n, int along) const {
        Int3 ahead{};
        Int3 behind{};
        ahead[along] = 1;
        behind[along] = -1;
        return 0.5 * inverse_spacing[along] * (at(n, ahead) - at(n, behind));
    }
};

/// Such a point in a shell. The derivatives of a vector, in the inputs 1 to 3, include the turning of its basis.
template <class Point, bool is_vector>
struct Curved {
    static constexpr bool is_curved = true;
    Point flat;
    double inverse_radius;
    double cotangent;

    FLUMEN_INLINE double mean(int n) const { return flat.mean(n); }

    FLUMEN_INLINE double derivative(int n, int along) const {
        if (!is_vector || along == 0) return flat.derivative(n, along);
        const Real3 turning = along == 1 ? Real3{-mean(2), mean(1), 0}
                                         : Real3{-mean(3), -cotangent * mean(3), mean(1) + cotangent * mean(2)};
        return flat.derivative(n, along) + inverse_radius * turning[n - 1];
    }
};

}  // namespace flumen::amr
