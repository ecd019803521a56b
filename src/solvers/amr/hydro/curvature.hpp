// What the coordinates (r, θ, φ) add to the equations. B, if there is one, is cleaned and follows the gas's variables.
#pragma once

#include "solvers/amr/hydro/ideal_gas.hpp"

namespace flumen::amr {

struct Curvature {
    double inverse_radius;
    double cotangent;
};

/// To the rates of the primitives, which are added to `next` times `dt`.
template <int N>
FLUMEN_INLINE void add_turning(Vec<double, N>& next, const Vec<double, N>& w, const Curvature& at, double dt,
                               double gamma, double cleaning_speed) {
    const double step = dt * at.inverse_radius;
    // The parts of ∇·a and (a·∇)c that hold no derivative, times r.
    const auto spreading = [&](int a) { return 2 * w[a] + at.cotangent * w[a + 1]; };
    const auto turning = [&](int a, int c) {
        return Real3{-w[a + 1] * w[c + 1] - w[a + 2] * w[c + 2], w[a + 1] * w[c] - at.cotangent * w[a + 2] * w[c + 2],
                     w[a + 2] * (w[c] + at.cotangent * w[c + 1])};
    };
    constexpr int v = field::momentum;
    constexpr int b = field::magnetic;
    next[0] -= step * w[0] * spreading(v);
    next[4] -= step * gamma * w[4] * spreading(v);
    FLUMEN_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        next[v + axis] -= step * turning(v, v)[axis];
        if constexpr (N > field::gas_count) {
            next[v + axis] += step * exec::reciprocal(w[0]) * turning(b, b)[axis];
            next[b + axis] += step * (turning(b, v)[axis] - turning(v, b)[axis] - w[b + axis] * spreading(v));
        }
    }
    if constexpr (N > field::gas_count) next[field::cleaning] -= step * cleaning_speed * spreading(b);
}

/// To the rates of the conserved variables. `pressure` is the gas's, less the background's. Momentum along φ gets none.
template <int N>
FLUMEN_INLINE Vec<double, N> curvature_sources(const Vec<double, N>& w, double pressure, const Curvature& at,
                                               double cleaning_speed) {
    Vec<double, N> source{};
    Real3 b{};
    if constexpr (N > field::gas_count) b = {w[field::magnetic], w[field::magnetic + 1], w[field::magnetic + 2]};
    const double total = pressure + 0.5 * (b[0] * b[0] + b[1] * b[1] + b[2] * b[2]);
    const auto stress = [&](int i, int j) { return w[0] * w[1 + i] * w[1 + j] - b[i] * b[j] + (i == j ? total : 0); };
    source[field::momentum] = at.inverse_radius * (stress(1, 1) + stress(2, 2));
    source[field::momentum + 1] = at.inverse_radius * (at.cotangent * stress(2, 2) - stress(1, 0));
    if constexpr (N > field::gas_count) {
        const auto carried = [&](int i, int j) { return w[1 + i] * b[j] - w[1 + j] * b[i]; };
        const double cleaning = cleaning_speed * w[field::cleaning];
        source[field::magnetic] = at.inverse_radius * 2 * cleaning;
        source[field::magnetic + 1] = at.inverse_radius * (at.cotangent * cleaning - carried(1, 0));
        source[field::magnetic + 2] = -at.inverse_radius * (carried(2, 0) + at.cotangent * carried(2, 1));
    }
    return source;
}

}  // namespace flumen::amr
