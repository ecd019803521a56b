// The gyrocentres' equations of motion, with H = m v^2/2 + mu (B + B1) + q potential - m drift_energy:
//     J dX/dt = v B* + delta b x grad(H) / q,   J dv/dt = -B* . grad(H) / m,
//     B* = B b + delta (m v / q) curl(b) + delta grad(A) x b.
#pragma once

#include "solvers/gk/stage.hpp"

namespace flumen::gk {

/// The factors on 1, v and v^2.
struct Quadratic {
    double constant;
    double linear;
    double square;

    FLUMEN_INLINE double operator()(double v) const { return constant + v * (linear + v * square); }
    FLUMEN_INLINE Quadratic operator*(double factor) const {
        return {factor * constant, factor * linear, factor * square};
    }
};

/// The part of H that the fields make, from the same property of each field.
template <class Property>
FLUMEN_INLINE double field_energy(const SpeciesView& kind, double mu, const Property& of) {
    return kind.charge * of(field::potential) + mu * of(field::b) - kind.mass * of(field::drift_energy);
}

/// J times the speeds, as factors on the derivatives of f along x, y and b, and by v.
struct Motion {
    Vec<Quadratic, 3> speed;
    Quadratic push;
};

/// Unless `is_whole`, it leaves out the bracket in the plane between f and the fields, for Arakawa's formula to add.
FLUMEN_INLINE Motion motion_of(const Coefficients& model, const Metric& metric, const FieldSlopes& fields,
                               const SpeciesView& kind, double mu, bool is_whole) {
    const double bracket = model.delta * metric.bracket;
    // delta b x grad(h)
    const auto turned = [&](const Real3& h, bool in_plane_too) {
        const double in_plane = in_plane_too ? 1 : 0;
        return Real3{bracket * (metric.by * h[2] - in_plane * h[1]), bracket * (in_plane * h[0] - metric.bx * h[2]),
                     bracket * (metric.bx * h[1] - metric.by * h[0])};
    };
    Real3 fluctuation{};
    Real3 force{};  // minus grad(H)
    FLUMEN_UNROLL
    for (int n = 0; n < 3; ++n) {
        fluctuation[n] = field_energy(kind, mu, [&](int which) { return fields.slope[which][n]; });
        force[n] = -(fluctuation[n] + mu * metric.field_slope[n]);
    }
    const Real3 gradient_drift = turned(metric.field_slope, true);
    const Real3 field_drift = turned(fluctuation, is_whole);
    const Real3 flutter = turned(fields.slope[field::a], is_whole);
    const Real3 bend = turned(fields.slope[field::a], true);
    const double per_charge = 1 / kind.charge;
    const double per_mass = 1 / kind.mass;
    const double applied = kind.charge * model.applied_field * per_mass;

    Motion motion{
        {},
        {metric.field * (force[2] * per_mass + applied), Jacobian::of(metric, kind, model.delta).twist * applied, 0}};
    FLUMEN_UNROLL
    for (int n = 0; n < 3; ++n) {
        const double curvature = model.delta * metric.curl[n] * per_charge;
        motion.speed[n] = {(mu * gradient_drift[n] + field_drift[n]) * per_charge,
                           (n == 2 ? metric.field : 0) - flutter[n], kind.mass * curvature};
        motion.push.constant -= bend[n] * force[n] * per_mass;
        motion.push.linear += curvature * force[n];
    }
    return motion;
}

/// Turns `bracket_weights` of h into the factors on the ring of f in delta b x grad(h) . grad(f).
FLUMEN_INLINE double bracket_factor(const Stage& stage, const Spot& at) {
    return stage.model.delta * stage.mesh.metrics[at.table].bracket /
           (12 * stage.mesh.spacing[0] * stage.mesh.spacing[1]);
}

/// The rates of the dissipation at a point, as factors on differences of f.
struct Damping {
    double plane;   // on the fourth differences in x and y
    double buffer;  // on the second
    double v;       // on the fourth in v

    FLUMEN_INLINE static Damping at(const Stage& stage, const Spot& spot, const SpeciesView& kind) {
        const Coefficients& model = stage.model;
        const int depth = stage.mesh.depths[spot.table];
        const double share = depth > 0 && depth <= model.buffer_cells ? 1 - (depth - 1.0) / model.buffer_cells : 0;
        return {
            (model.plane_damping + model.wave_damping * stage.wave_rates[spot.index]) / 16,
            model.buffer_damping * share * share / 4,
            model.v_damping * kind.thermal_speed / (16 * AlongField::step_of(stage.mesh.landings[spot.table].length))};
    }

    /// `at` gives the values of `plane_stencil`.
    template <class At>
    FLUMEN_INLINE double in_plane(double own, const At& at) const {
        const double near = (at(0) + at(4)) + (at(2) + at(6)) - 4 * own;
        const double far = (at(10) + at(8)) + (at(11) + at(9)) - 4 * own;
        return buffer * near - plane * (far - 4 * near);
    }
};

}  // namespace flumen::gk
