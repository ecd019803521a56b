// Riemann solvers for a magnetised gas. Both take one normal field for the two sides, and give it no flux.
#pragma once

#include "solvers/amr/mhd/choice.hpp"
#include "solvers/amr/mhd/plasma.hpp"

namespace flumen::amr {

/// The gas on one side of a face. `v` and `b` are the two components along the face.
struct FaceGas {
    double density;
    double speed;
    Vec<double, 2> v;
    Vec<double, 2> b;
    double pressure;  // of gas and field
    double energy;
    double fast_stiffness;

    template <int axis, class Primitives>
    FLUMEN_INLINE static FaceGas from(const Primitives& w, double normal, const IdealGas& gas) {
        const Vec<double, 2> v{w[1 + (axis + 1) % 3], w[1 + (axis + 2) % 3]};
        const Vec<double, 2> b{w[field::magnetic + (axis + 1) % 3], w[field::magnetic + (axis + 2) % 3]};
        const double across = b[0] * b[0] + b[1] * b[1];
        const double magnetic = 0.5 * (normal * normal + across);
        const double kinetic = 0.5 * w[0] * (w[1] * w[1] + w[2] * w[2] + w[3] * w[3]);
        return {w[0],
                w[1 + axis],
                v,
                b,
                w[4] + magnetic,
                w[4] * gas.energy_per_pressure + kinetic + magnetic,
                amr::fast_stiffness(gas.gamma * w[4], normal * normal, across)};
    }

    FLUMEN_INLINE double v_dot_b(double normal) const { return speed * normal + v[0] * b[0] + v[1] * b[1]; }

    /// Through a face that moves at `frame`.
    template <int axis>
    FLUMEN_INLINE Magnetised flux(double normal, double frame = 0) const {
        const double carried = frame == 0 ? speed : speed - frame;
        Magnetised f;
        f[field::density] = density * carried;
        f[field::momentum + axis] = f[field::density] * speed + pressure - normal * normal;
        f[field::energy] = energy * carried + pressure * speed - normal * v_dot_b(normal);
        f[field::magnetic + axis] = 0;
        FLUMEN_UNROLL
        for (int n = 0; n < 2; ++n) {
            f[field::momentum + (axis + 1 + n) % 3] = f[field::density] * v[n] - normal * b[n];
            f[field::magnetic + (axis + 1 + n) % 3] = b[n] * carried - normal * v[n];
        }
        return f;
    }
};

/// The outer waves travel at the mean speed of the two sides, plus and minus this.
FLUMEN_INLINE double wave_reach(const FaceGas& left, const FaceGas& right) {
    return exec::root_of_ratio(larger(left.fast_stiffness * right.density, right.fast_stiffness * left.density),
                               left.density * right.density) +
           0.5 * std::fabs(left.speed - right.speed);
}

struct MagneticHll {
    template <int axis>
    FLUMEN_INLINE static Magnetised flux(const FaceGas& left, const FaceGas& right, double normal) {
        const double reach = wave_reach(left, right);
        const double slowest = smaller(0.5 * (left.speed + right.speed) - reach, 0.0);
        const double fastest = larger(0.5 * (left.speed + right.speed) + reach, 0.0);
        const double inverse = exec::reciprocal(fastest - slowest);
        const Magnetised from_left = left.flux<axis>(normal, slowest);
        const Magnetised from_right = right.flux<axis>(normal, fastest);
        Magnetised f;
        FLUMEN_UNROLL
        for (int n = 0; n < field::magnetic + 3; ++n)
            f[n] = inverse * (fastest * from_left[n] - slowest * from_right[n]);
        return f;
    }
};

/// HLLD (Miyoshi and Kusano 2005): the flux of the one state, out of six, that lies on the face.
struct Hlld {
    /// Between a fast wave and the Alfvén wave behind it.
    struct Star {
        double root_density;
        Vec<double, 2> v;
        Vec<double, 2> b;
    };

    FLUMEN_INLINE static Star star(const FaceGas& outer, double wave, double contact, double normal) {
        const double swept = outer.density * (wave - outer.speed);
        const double gap = swept * (wave - contact) - normal * normal;
        // Where the two waves coincide, nothing along the face jumps.
        const Choice apart(std::fabs(gap) > 1e-8 * outer.pressure);
        const double inverse = apart(exec::reciprocal(gap), 0);
        const double dragged = normal * (contact - outer.speed) * inverse;
        const double squeezed = apart((swept * (wave - outer.speed) - normal * normal) * inverse, 1);
        return {exec::root_of_ratio(std::fabs(swept), std::fabs(wave - contact)),
                {outer.v[0] - dragged * outer.b[0], outer.v[1] - dragged * outer.b[1]},
                {squeezed * outer.b[0], squeezed * outer.b[1]}};
    }

    template <int axis>
    FLUMEN_INLINE static Magnetised flux(const FaceGas& left, const FaceGas& right, double normal) {
        const double reach = wave_reach(left, right);
        const double slowest = 0.5 * (left.speed + right.speed) - reach;
        const double fastest = 0.5 * (left.speed + right.speed) + reach;
        const double swept_left = left.density * (left.speed - slowest);
        const double swept_right = right.density * (fastest - right.speed);
        const double contact = (left.pressure - right.pressure + swept_left * left.speed + swept_right * right.speed) *
                               exec::reciprocal(swept_left + swept_right);
        const Star star_left = star(left, slowest, contact, normal);
        const Star star_right = star(right, fastest, contact, normal);

        const Choice supersonic(exec::same_sign(slowest, fastest));
        const Choice upwind(supersonic(fastest, contact) > 0);
        const double wave = upwind(slowest, fastest);
        const double root_density = upwind(star_left.root_density, star_right.root_density);
        const Choice inner(std::fabs(contact) * root_density < supersonic(0, std::fabs(normal)));
        const double sign = std::copysign(1.0, normal);
        const double inverse_roots = exec::reciprocal(star_left.root_density + star_right.root_density);
        const double left_share = star_left.root_density * inverse_roots;
        const double right_share = star_right.root_density * inverse_roots;

        // In supersonic flow the face lies in the outer state, which is the star state with no jump.
        const double outer_speed = upwind(left.speed, right.speed);
        FaceGas face;
        face.speed = supersonic(outer_speed, contact);
        double outer_work = normal * (outer_speed - face.speed);  // v·B outside, less that of the star state
        double inner_work = 0;                                    // v·B of the star state, less that on the face
        FLUMEN_UNROLL
        for (int n = 0; n < 2; ++n) {
            const double outer_v = upwind(left.v[n], right.v[n]);
            const double outer_b = upwind(left.b[n], right.b[n]);
            const double v = supersonic(outer_v, upwind(star_left.v[n], star_right.v[n]));
            const double b = supersonic(outer_b, upwind(star_left.b[n], star_right.b[n]));
            const double inner_v = left_share * star_left.v[n] + right_share * star_right.v[n] +
                                   sign * inverse_roots * (star_right.b[n] - star_left.b[n]);
            const double inner_b = left_share * star_right.b[n] + right_share * star_left.b[n] +
                                   sign * left_share * star_right.root_density * (star_right.v[n] - star_left.v[n]);
            face.v[n] = inner(inner_v, v);
            face.b[n] = inner(inner_b, b);
            outer_work += outer_v * outer_b - v * b;
            inner_work += v * b - face.v[n] * face.b[n];
        }
        const double relative = wave - outer_speed;
        const double swept = upwind(left.density, right.density) * relative;
        const double outer_pressure = upwind(left.pressure, right.pressure);
        const double inverse = exec::reciprocal(wave - face.speed);
        face.density = swept * inverse;
        face.pressure = outer_pressure + swept * (face.speed - outer_speed);
        face.energy = inverse * (relative * upwind(left.energy, right.energy) - outer_pressure * outer_speed +
                                 face.pressure * face.speed + normal * outer_work) +
                      upwind(-sign, sign) * root_density * inner_work;
        return face.flux<axis>(normal);
    }
};

}  // namespace flumen::amr
