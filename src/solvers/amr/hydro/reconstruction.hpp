// Piecewise linear reconstruction and the MUSCL-Hancock predictor (Toro 2009, §14.4).
#pragma once

#include "solvers/amr/hydro/ideal_gas.hpp"

namespace flumen::amr {

/// The θ of `half_slope` for the two limiters.
inline constexpr double minmod_limiter = 1;
inline constexpr double monotonised_central_limiter = 2;

/// The change from a cell's centre to its upper face: half of minmod(θ left, (left + right)/2, θ right).
FLUMEN_INLINE double half_slope(double below, double centre, double above, double theta) {
    const double left = centre - below;
    const double right = above - centre;
    const double one_sided = (0.5 * theta) * (std::fabs(left) < std::fabs(right) ? left : right);
    const double central = 0.25 * (above - below);
    const double limited = std::fabs(central) < std::fabs(one_sided) ? central : one_sided;
    return exec::same_sign(left, right) ? limited : 0.0;
}

FLUMEN_INLINE Primitive half_slopes(const Primitive& below, const Primitive& centre, const Primitive& above,
                                    double theta) {
    Primitive half;
    FLUMEN_UNROLL
    for (int n = 0; n < field::gas_count; ++n) half[n] = half_slope(below[n], centre[n], above[n], theta);
    return half;
}

/// The state half a step later, from the primitive equations. `courant` is Δt/Δx.
template <int dimensions>
FLUMEN_INLINE Primitive predict(const Primitive& w, const Vec<Primitive, 3>& half, const Real3& courant, double gamma) {
    const double inverse_density = exec::reciprocal(w.density());
    Primitive next = w;
    double expansion = 0;
    double density_reach = 0;
    double pressure_reach = 0;
    FLUMEN_UNROLL
    for (int axis = 0; axis < dimensions; ++axis) {
        const double carried = courant[axis] * w.velocity(axis);
        FLUMEN_UNROLL
        for (int n = 0; n < field::gas_count; ++n) next[n] -= carried * half[axis][n];
        next[1 + axis] -= courant[axis] * inverse_density * half[axis].pressure();
        expansion += courant[axis] * half[axis].velocity(axis);
        density_reach += std::fabs(half[axis].density());
        pressure_reach += std::fabs(half[axis].pressure());
    }
    next[0] -= w.density() * expansion;
    next[4] -= gamma * w.pressure() * expansion;
    // The limiter keeps the faces of the old state positive. Where those of the new one might not be, stay with the
    // old.
    next[0] = next[0] > density_reach ? next[0] : larger(next[0], w[0]);
    next[4] = next[4] > pressure_reach ? next[4] : larger(next[4], w[4]);
    return next;
}

/// The state at the upper (side = 1) or lower (side = -1) face.
FLUMEN_INLINE Primitive at_face(const Primitive& centre, const Primitive& half, double side) {
    Primitive face;
    FLUMEN_UNROLL
    for (int n = 0; n < field::gas_count; ++n) face[n] = centre[n] + side * half[n];
    return face;
}

}  // namespace flumen::amr
