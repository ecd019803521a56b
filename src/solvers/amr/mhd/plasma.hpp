// A magnetised gas, with μ0 = 1.
#pragma once

#include "solvers/amr/hydro/ideal_gas.hpp"

namespace flumen::amr {

/// The gas's five variables or their fluxes, and then those of B.
using Magnetised = Vec<double, field::magnetic + 3>;

FLUMEN_INLINE double squared(const Real3& a) { return a[0] * a[0] + a[1] * a[1] + a[2] * a[2]; }

/// Density times the square of the fast speed. `stiffness` is γp; B comes squared, along the wave and across it.
FLUMEN_INLINE double fast_stiffness(double stiffness, double along, double across) {
    const double gap = stiffness - along - across;
    const double discriminant = gap * gap + stiffness * (4 * across + 1e-30 * stiffness);  // never quite zero
    return 0.5 * (stiffness + along + across + exec::root_of_ratio(discriminant, 1));
}

/// Σ (|v| + c_fast) / Δx. Infinite for a state that is not physical.
FLUMEN_INLINE double signal_rate(const IdealGas& gas, const Primitive& w, const Real3& b,
                                 const Real3& inverse_spacing) {
    double rate = 0;
    FLUMEN_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const double across = b[(axis + 1) % 3] * b[(axis + 1) % 3] + b[(axis + 2) % 3] * b[(axis + 2) % 3];
        const double stiffness = fast_stiffness(gas.gamma * w.pressure(), b[axis] * b[axis], across);
        rate += (std::fabs(w.velocity(axis)) + exec::root_of_ratio(stiffness, w.density())) * inverse_spacing[axis];
    }
    return (static_cast<int>(w.is_physical()) & static_cast<int>(rate < exec::infinity)) != 0 ? rate : exec::infinity;
}

/// One component of E = -v × B, from primitives that start as `Magnetised` does.
template <class Primitives>
FLUMEN_INLINE double electric_field(const Primitives& w, int axis) {
    const int a = (axis + 1) % 3;
    const int b = (axis + 2) % 3;
    return w[1 + b] * w[field::magnetic + a] - w[1 + a] * w[field::magnetic + b];
}

/// What B adds to Hancock's predictor along one axis. `courant` is Δt/Δx.
template <int axis, class Primitives>
FLUMEN_INLINE void add_magnetic_change(Primitives& next, const Primitives& w, const Primitives& half, double courant,
                                       double inverse_density) {
    constexpr int normal = field::magnetic + axis;
    next[normal] -= courant * w[1 + axis] * half[normal];
    FLUMEN_UNROLL
    for (int turn = 1; turn < 3; ++turn) {
        const int v = 1 + (axis + turn) % 3;
        const int b = field::magnetic + (axis + turn) % 3;
        const double push = courant * inverse_density * half[b];
        next[v] += push * w[normal];
        next[1 + axis] -= push * w[b];
        next[b] -= courant * (w[1 + axis] * half[b] + w[b] * half[1 + axis] - w[normal] * half[v]);
    }
}

}  // namespace flumen::amr
