// The HLL Riemann solver (Toro 2009, §10.3). At first order it keeps density and pressure positive.
#pragma once

#include "solvers/amr/hydro/ideal_gas.hpp"

namespace flumen::amr {

struct WaveSpeeds {
    double left;
    double right;
};

/// Bounds on the fastest waves from the greater of the two sound speeds (after Davis 1988), which takes one root.
template <int axis>
FLUMEN_INLINE WaveSpeeds wave_speeds(const Primitive& left, const Primitive& right, const IdealGas& gas) {
    const double hotter = larger(left.pressure() * right.density(), right.pressure() * left.density());
    const double reach = exec::root_of_ratio(gas.gamma * hotter, left.density() * right.density()) +
                         0.5 * std::fabs(left.velocity(axis) - right.velocity(axis));
    const double mean = 0.5 * (left.velocity(axis) + right.velocity(axis));
    return {mean - reach, mean + reach};
}

struct Hll {
    template <int axis>
    FLUMEN_INLINE static Conserved flux(const Primitive& left, const Primitive& right, const IdealGas& gas) {
        const WaveSpeeds waves = wave_speeds<axis>(left, right, gas);
        const double slowest = smaller(waves.left, 0.0);
        const double fastest = larger(waves.right, 0.0);
        const double inverse = exec::reciprocal(fastest - slowest);
        const double left_weight = fastest * inverse;
        const double right_weight = -slowest * inverse;
        const double from_left = left_weight * (left.velocity(axis) - slowest);
        const double from_right = right_weight * (right.velocity(axis) - fastest);

        const Conserved u_left = gas.to_conserved(left);
        const Conserved u_right = gas.to_conserved(right);
        Conserved flux;
        FLUMEN_UNROLL
        for (int n = 0; n < field::gas_count; ++n) flux[n] = from_left * u_left[n] + from_right * u_right[n];
        const double push_left = left_weight * left.pressure();
        const double push_right = right_weight * right.pressure();
        flux[field::momentum + axis] += push_left + push_right;
        flux[field::energy] += push_left * left.velocity(axis) + push_right * right.velocity(axis);
        return flux;
    }
};

}  // namespace flumen::amr
