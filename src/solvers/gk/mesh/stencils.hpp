// Differences in the plane, along the field and in v.
#pragma once

#include <cstddef>

#include "solvers/gk/mesh/point.hpp"

namespace flumen::gk {

/// Twelve cells times the derivative, to fourth order.
FLUMEN_INLINE double centred(double far_before, double before, double after, double far_after) {
    return 8 * (after - before) - (far_after - far_before);
}
/// The largest frequency of that derivative, times a cell.
inline constexpr double centred_bound = 1.3723;

FLUMEN_INLINE double fourth_difference(double far_before, double before, double own, double after, double far_after) {
    return (far_before + far_after) - 4 * (before + after) + 6 * own;
}

/// Lagrange's cubic through the points -1, 0, 1 and 2.
FLUMEN_INLINE Real4 cubic_weights(double t) {
    const double outer = t * (t - 1) * (1.0 / 6);
    const double inner = (t + 1) * (t - 2) * 0.5;
    return {-outer * (t - 2), inner * (t - 1), -inner * t, outer * (t + 1)};
}

/// The four uniform cubic B-splines that are not zero in an interval.
FLUMEN_INLINE double cubic_spline(int which, double t) {
    const double s = which < 2 ? 1 - t : t;
    return which == 0 || which == 3 ? s * s * s / 6 : (1 + 3 * s * (1 + s * (1 - s))) / 6;
}

/// The value at a landing, from `value(row, column)` at the sixteen points around it.
template <class Value>
FLUMEN_INLINE double interpolate(const Real4& along_x, const Real4& along_y, const Value& value) {
    double sum = 0;
    FLUMEN_UNROLL
    for (int j = 0; j < 4; ++j)
        sum += along_y[j] * (along_x[0] * value(j, 0) + along_x[1] * value(j, 1) + along_x[2] * value(j, 2) +
                             along_x[3] * value(j, 3));
    return sum;
}

/// Five-point derivatives on the unequal lengths of a field line, as factors on each landing's excess over the point.
struct AlongField {
    Real4 slope;
    Real4 damping;  // the fourth derivative times step^3 / 12, which is what makes the first one upwind
    double step;

    FLUMEN_INLINE static double step_of(const Real4& length) { return std::abs(length[2] - length[1]) / 2; }

    FLUMEN_INLINE static AlongField of(const Real4& length) {
        AlongField weights{{}, {}, step_of(length)};
        FLUMEN_UNROLL
        for (int k = 0; k < 4; ++k) {
            double numerator = 1;
            double denominator = length[k];
            FLUMEN_UNROLL
            for (int j = 0; j < 4; ++j)
                if (j != k) {
                    numerator *= -length[j];
                    denominator *= length[k] - length[j];
                }
            const double inverse = 1 / denominator;
            weights.slope[k] = numerator * inverse;
            weights.damping[k] = 2 * weights.step * weights.step * weights.step * inverse;
        }
        return weights;
    }
};

/// The eight neighbours of a point, anticlockwise from the right.
using Ring = Vec<double, 8>;

/// Arakawa's (1966) bracket h_x f_y - h_y f_x, times twelve cell areas, as factors on the ring of f.
FLUMEN_INLINE Ring bracket_weights(const Ring& h) {
    Ring weights{};
    FLUMEN_UNROLL
    for (int n = 0; n < 8; ++n) {
        weights[n] = h[(n + 7) % 8] - h[(n + 1) % 8];
        if (n % 2 == 0) weights[n] += h[(n + 6) % 8] - h[(n + 2) % 8];
    }
    return weights;
}

}  // namespace flumen::gk
