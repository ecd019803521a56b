#pragma once

#include <cmath>

#include "config/portable.hpp"

namespace flumen::les {

FLUMEN_INLINE Real3 plus(const Real3& a, const Real3& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
FLUMEN_INLINE Real3 scaled(double factor, const Real3& a) { return {factor * a[0], factor * a[1], factor * a[2]}; }
FLUMEN_INLINE double inner(const Real3& a, const Real3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
FLUMEN_INLINE Real3 unit_along(const Real3& vector) { return scaled(1 / std::sqrt(inner(vector, vector)), vector); }
FLUMEN_INLINE Real3 cross(const Real3& a, const Real3& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

}  // namespace flumen::les
