// The HLLC Riemann solver (Toro 2009, §10.4), with only the star state that lies on the face.
#pragma once

#include "solvers/amr/hydro/hll.hpp"

namespace flumen::amr {

struct Hllc {
    template <int axis>
    FLUMEN_INLINE static Conserved flux(const Primitive& left, const Primitive& right, const IdealGas& gas) {
        const WaveSpeeds waves = wave_speeds<axis>(left, right, gas);
        // The mass that each wave sweeps up, and the speed of the contact between them.
        const double swept_left = left.density() * (left.velocity(axis) - waves.left);
        const double swept_right = right.density() * (waves.right - right.velocity(axis));
        const double contact = (left.pressure() - right.pressure() + swept_left * left.velocity(axis) +
                                swept_right * right.velocity(axis)) *
                               exec::reciprocal(swept_left + swept_right);

        const bool supersonic = exec::same_sign(waves.left, waves.right);
        const bool from_left = (supersonic ? waves.right : contact) > 0;
        Primitive upwind;
        FLUMEN_UNROLL
        for (int n = 0; n < field::gas_count; ++n) upwind[n] = from_left ? left[n] : right[n];
        const double wave = from_left ? waves.left : waves.right;

        // In supersonic flow the face lies in the upwind state itself, which is the star state with no jump.
        const double velocity = upwind.velocity(axis);
        const double speed = supersonic ? velocity : contact;
        const double relative = wave - velocity;
        const double pressure = upwind.pressure() + upwind.density() * relative * (speed - velocity);
        const double carried = speed * exec::reciprocal(wave - speed);
        const double mass_flux = upwind.density() * relative * carried;
        const double work = pressure * speed;

        Conserved flux;
        flux[field::density] = mass_flux;
        FLUMEN_UNROLL
        for (int along = 0; along < 3; ++along)
            flux[field::momentum + along] =
                along == axis ? mass_flux * speed + pressure : mass_flux * upwind.velocity(along);
        flux[field::energy] =
            carried * (relative * gas.total_energy(upwind) - upwind.pressure() * velocity + work) + work;
        return flux;
    }
};

}  // namespace flumen::amr
