// The M1 closure (Levermore 1984), and the flux through a face. Speeds are over the reduced speed of light.
#pragma once

#include <cmath>

#include "exec/intrinsics.hpp"

namespace flumen::amr {

/// The density N of photons, and their flux along each axis.
using Light = Vec<double, 4>;

/// Less light than this, in a cm³, is none.
inline constexpr double faintest_light = 1e-100;

struct ClosedLight {
    double density;
    Real3 drift;  // F/N, of length at most 1
    double root;  // √(4 - 3 drift²): from 2 in a diffuse field to 1 in a beam

    FLUMEN_INLINE ClosedLight(double photons, const Real3& their_drift, double their_root)
        : density(photons), drift(their_drift), root(their_root) {}
    FLUMEN_INLINE explicit ClosedLight(const Light& light) : density(light[0]) {
        const double inverse = exec::reciprocal(larger(density, faintest_light));
        drift = {light[1] * inverse, light[2] * inverse, light[3] * inverse};
        const double squared = drift[0] * drift[0] + drift[1] * drift[1] + drift[2] * drift[2];
        const double scale = exec::root_of_ratio(1, larger(squared, 1.0));
        drift = {scale * drift[0], scale * drift[1], scale * drift[2]};
        root = exec::root_of_ratio(4 - 3 * smaller(squared, 1.0), 1);
    }

    FLUMEN_INLINE Light state() const { return {density, density * drift[0], density * drift[1], density * drift[2]}; }

    FLUMEN_INLINE Light flux(int axis) const {
        const double beamed = 3 * density * drift[axis] * exec::reciprocal(2 + root);
        Light flux{density * drift[axis], beamed * drift[0], beamed * drift[1], beamed * drift[2]};
        flux[1 + axis] += density * (root - 1) * (1.0 / 3);
        return flux;
    }

    /// Of the fastest wave towards `side`, which is -1 or 1 (Skinner and Ostriker 2013).
    FLUMEN_INLINE double speed(int axis, double side) const {
        const double along = drift[axis] * drift[axis] * (3 / (2 + root) - 1);
        return (drift[axis] + side * std::sqrt(larger(0.0, 2.0 / 3 * root * (root - 1) + 2 * along))) / root;
    }
};

/// HLL. With the speed of light for both waves it is the flux of Lax and Friedrichs, which keeps a source round.
template <bool casts_shadows>
FLUMEN_INLINE Light light_flux(const ClosedLight& left, const ClosedLight& right, int axis) {
    double down = 1;
    double up = 1;
    if constexpr (casts_shadows) {
        down = larger(1e-12, -smaller(left.speed(axis, -1), right.speed(axis, -1)));
        up = larger(1e-12, larger(left.speed(axis, 1), right.speed(axis, 1)));
    }
    const Light from_left = left.flux(axis);
    const Light from_right = right.flux(axis);
    Light flux;
    FLUMEN_UNROLL
    for (int n = 0; n < 4; ++n)
        flux[n] = (up * from_left[n] + down * from_right[n] - up * down * (right.state()[n] - left.state()[n])) *
                  (1 / (up + down));
    return flux;
}

}  // namespace flumen::amr
