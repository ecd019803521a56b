// Limited slopes across a cell that is to be split.
#pragma once

#include "solvers/amr/hydro/reconstruction.hpp"
#include "solvers/amr/mesh/foreach_halo.hpp"

namespace flumen::amr {

/// `step` is the change from the parent's centre to an upper child's, along each axis.
FLUMEN_INLINE double change_to(int child, const Real3& step) {
    return ((child & 1) != 0 ? step[0] : -step[0]) + ((child & 2) != 0 ? step[1] : -step[1]) +
           ((child & 4) != 0 ? step[2] : -step[2]);
}

FLUMEN_INLINE double limited_step(double below, double centre, double above) {
    return 0.5 * half_slope(below, centre, above, monotonised_central_limiter);
}

FLUMEN_KERNEL Real3 limited_steps(const CoarseCell& coarse, const exec::FieldView& fields, int n) {
    const auto along = [&](int axis) {
        return limited_step(fields(n, coarse.below[axis]), fields(n, coarse.index), fields(n, coarse.above[axis]));
    };
    return {along(0), along(1), along(2)};
}

}  // namespace flumen::amr
