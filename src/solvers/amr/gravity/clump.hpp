// The potential of any mass, from a tree of clumps with their quadrupoles (Barnes and Hut 1986).
#pragma once

#include <cmath>
#include <numbers>

#include "exec/intrinsics.hpp"

namespace flumen::amr {

struct Clump {
    double mass = 0;          // the integral of the source
    Real3 centre{};           // of mass
    Vec<double, 6> spread{};  // the second moments about it: xx, yy, zz, xy, yz, zx
    double radius = 0;        // that holds all of the mass
    double reach = 0;         // within which its parts must stand for it
    int next = 0;             // the first clump after its parts, which follow it

    FLUMEN_INLINE Real3 offset(const Real3& point) const {
        return {point[0] - centre[0], point[1] - centre[1], point[2] - centre[2]};
    }
    FLUMEN_INLINE static double square(const Real3& x) { return x[0] * x[0] + x[1] * x[1] + x[2] * x[2]; }
    FLUMEN_INLINE double trace() const { return spread[0] + spread[1] + spread[2]; }

    /// Adds a part to `spread` and `radius`, once `centre` is known.
    FLUMEN_INLINE void include(const Clump& part) {
        const Real3 x = offset(part.centre);
        FLUMEN_UNROLL
        for (int n = 0; n < 3; ++n) {
            spread[n] += part.spread[n] + part.mass * x[n] * x[n];
            spread[n + 3] += part.spread[n + 3] + part.mass * x[n] * x[(n + 1) % 3];
        }
        radius = larger(radius, std::sqrt(square(x)) + part.radius);
    }

    FLUMEN_INLINE double potential(const Real3& point) const {
        const Real3 x = offset(point);
        const double inverse = 1 / square(x);
        double along = 0;
        FLUMEN_UNROLL
        for (int n = 0; n < 3; ++n) along += x[n] * (spread[n] * x[n] + 2 * spread[n + 3] * x[(n + 1) % 3]);
        return (mass + (1.5 * along * inverse - 0.5 * trace()) * inverse) * std::sqrt(inverse) *
               (-0.25 * std::numbers::inv_pi);
    }
};

}  // namespace flumen::amr
