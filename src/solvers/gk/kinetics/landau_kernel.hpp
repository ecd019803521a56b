// Landau's tensor U = (u^2 - u u) / u^3 between two rings of velocities, averaged over the angle between them.
// With the rings' radii a and a' and their distance d along b, u = d b + a e - a' e'. U has no part along u, so its
// components along b and along a e + a' e' say all. Written in those, the operator conserves energy whatever their
// error.
#pragma once

#include "exec/elementary.hpp"

namespace flumen::gk {

struct RingTensor {
    double along;
    double mixed;
    double across;

    /// Rings that are closer than `least_gap` take the logarithm's mean over a cell.
    FLUMEN_INLINE static RingTensor between(double d, double a, double other_a, double least_gap) {
        const double far = d * d + (a + other_a) * (a + other_a);
        // Where two species' rings coincide, round-off would give u a direction, and not the same for both.
        const double near = d * d + (a - other_a) * (a - other_a) + 1e-6 * least_gap * least_gap;
        const double per_far = 1 / far;
        const double per_near = 1 / near;
        // The complete elliptic integrals, to 2e-8 (Abramowitz and Stegun, 17.3.34 and 17.3.36).
        const double m = smaller(larger(near, least_gap * least_gap) * per_far, 1.0);
        const double log_m = exec::logarithm(m);
        const double first =
            1.38629436112 + m * (0.09666344259 + m * (0.03590092383 + m * (0.03742563713 + m * 0.01451196212))) -
            log_m * (0.5 + m * (0.12498593597 + m * (0.06880248576 + m * (0.03328355346 + m * 0.00441787012))));
        const double second =
            1 + m * (0.44325141463 + m * (0.06260601220 + m * (0.04757383546 + m * 0.01736506451))) -
            log_m * m * (0.24998368310 + m * (0.09200180037 + m * (0.04069697526 + m * 0.00526449639)));

        const double scale = 2 / std::numbers::pi * std::sqrt(per_far);
        const double inverse = scale * first;            // the means of 1 / u,
        const double cubed = scale * second * per_near;  // of 1 / u^3
        const double length = scale * second * far;      // and of u
        const double spread = (a - other_a) * (a + other_a);
        return {inverse - d * d * cubed, -d * spread * cubed,
                (2 * (a * a + other_a * other_a) + d * d) * inverse - length - spread * spread * cubed};
    }
};

}  // namespace flumen::gk
