// The potential outside an isolated mass, from its multipoles up to l = 4.
#pragma once

#include <cmath>
#include <numbers>

#include "config/portable.hpp"

namespace flumen::amr {

struct Multipoles {
    static constexpr int degree = 4;
    static constexpr int count = (degree + 1) * (degree + 1);
    using Terms = Vec<double, count>;

    Real3 centre{};
    Terms moments{};  // the integrals of the source times `harmonics`

    /// The regular solid harmonics r^l P_lm e^(imφ) / (l + m)!: the real part at l² + l + m, the imaginary at l² + l -
    /// m.
    FLUMEN_INLINE Terms harmonics(const Real3& point) const {
        const Real3 x{point[0] - centre[0], point[1] - centre[1], point[2] - centre[2]};
        const double squared = x[0] * x[0] + x[1] * x[1] + x[2] * x[2];
        Terms terms{};
        terms[0] = 1;
        FLUMEN_UNROLL
        for (int l = 1; l <= degree; ++l) {
            const double real = terms[l * l - 1];
            const double imaginary = l > 1 ? terms[(l - 1) * (l - 1)] : 0;
            terms[l * l + 2 * l] = (x[0] * real - x[1] * imaginary) * (0.5 / l);
            terms[l * l] = (x[0] * imaginary + x[1] * real) * (0.5 / l);
            FLUMEN_UNROLL
            for (int m = 1 - l; m < l; ++m) {
                const double before = m > 1 - l && m < l - 1 ? terms[(l - 2) * (l - 1) + m] : 0;
                terms[l * l + l + m] =
                    ((2 * l - 1) * x[2] * terms[l * (l - 1) + m] - squared * before) * (1.0 / (l * l - m * m));
            }
        }
        return terms;
    }

    /// The solution of ∇²φ = source that vanishes far away.
    FLUMEN_INLINE double potential(const Real3& point) const {
        const Terms terms = harmonics(point);
        double squared = 0;
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) squared += (point[axis] - centre[axis]) * (point[axis] - centre[axis]);
        double power = 1 / std::sqrt(squared);  // r^-(2l + 1)
        const double inverse_squared = power * power;
        double factorial = 1;
        double sum = 0;
        FLUMEN_UNROLL
        for (int l = 0; l <= degree; ++l) {
            double norm = factorial * factorial;  // (l - m)! (l + m)!
            const int middle = l * l + l;
            double part = norm * moments[middle] * terms[middle];
            FLUMEN_UNROLL
            for (int m = 1; m <= l; ++m) {
                norm *= static_cast<double>(l + m) / (l - m + 1);
                part += 2 * norm * (moments[middle + m] * terms[middle + m] + moments[middle - m] * terms[middle - m]);
            }
            sum += part * power;
            power *= inverse_squared;
            factorial *= l + 1;
        }
        return -sum / (4 * std::numbers::pi);
    }
};

}  // namespace flumen::amr
