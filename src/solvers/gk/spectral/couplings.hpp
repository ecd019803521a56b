// The equations of motion.hpp, projected on the moments of spectrum.hpp. The speeds are polynomials in v and mu, so
//     g = part[plain] + s part[by_s] + s^2 part[by_s2] + y part[by_y],
// where each part is a sum of derivatives of N, and s and y are banded matrices. Every product is projected exactly,
// which conserves particles and energy as the grid does.
#pragma once

#include "solvers/gk/kinetics/motion.hpp"

namespace flumen::gk {

namespace part {
inline constexpr int plain = 0;
inline constexpr int by_s = 1;
inline constexpr int by_s2 = 2;
inline constexpr int by_y = 3;
inline constexpr int count = 4;
}  // namespace part

namespace coupling {
/// The factors of one species at one point.
enum : int {
    ring = 0,                           // on the ring of N: plain, by s and by y
    speed = ring + 3 * 8,               // [x, y, b][part]; on `centred` differences, and on the slope along b
    stretch = speed + 3 * part::count,  // [part]; on y dN/dy, since y changes with B where mu does not
    push = stretch + part::count,       // on dN/ds and y dN/ds, and then on s times each
    lbd_rate = push + 4,
    lbd_drift,
    lbd_spread,
    top_damping,
    count
};
}  // namespace coupling

/// Calls `set(which, value)` for all but LBD's.
template <class Set>
FLUMEN_INLINE void find_couplings(const Stage& stage, const Spot& at, const SpeciesView& kind, const Set& set) {
    Metric metric = stage.mesh.metrics[at.table];
    metric.twist = 0;
    const FieldSlopes& slopes = stage.slopes[at.index];
    const double per_field = 1 / metric.field;
    const double speed = kind.thermal_speed;
    const double mu = reference_temperature(kind) * per_field;  // at y = 1
    const auto parts = [&](const Quadratic& cold, const Quadratic& hot, double factor) {
        return Real4{factor * cold.constant, factor * speed * cold.linear, factor * speed * speed * cold.square,
                     factor * (hot.constant - cold.constant)};
    };
    const Motion cold = motion_of(stage.model, metric, slopes, kind, 0, false);
    const Motion hot = motion_of(stage.model, metric, slopes, kind, mu, false);
    const Motion whole_cold = motion_of(stage.model, metric, slopes, kind, 0, true);
    const Motion whole_hot = motion_of(stage.model, metric, slopes, kind, mu, true);
    Real4 stretch{};
    FLUMEN_UNROLL
    for (int n = 0; n < 3; ++n) {
        const Real4 speeds =
            parts(cold.speed[n], hot.speed[n], -per_field * (n < 2 ? 1 / (12 * stage.mesh.spacing[n]) : 1));
        const Real4 whole =
            parts(whole_cold.speed[n], whole_hot.speed[n], -per_field * per_field * metric.field_slope[n]);
        FLUMEN_UNROLL
        for (int k = 0; k < part::count; ++k) {
            set(coupling::speed + n * part::count + k, speeds[k]);
            stretch[k] += whole[k];
        }
    }
    FLUMEN_UNROLL
    for (int k = 0; k < part::count; ++k) set(coupling::stretch + k, stretch[k]);
    set(coupling::push, -per_field * (1 / speed) * cold.push.constant);
    set(coupling::push + 1, -per_field * (1 / speed) * (hot.push.constant - cold.push.constant));
    set(coupling::push + 2, -per_field * cold.push.linear);
    set(coupling::push + 3, -per_field * (hot.push.linear - cold.push.linear));

    const double bracket = -per_field * bracket_factor(stage, at);
    const double by_charge = bracket * (1 / kind.charge);
    FLUMEN_VECTOR_LOOP
    for (int n = 0; n < 8; ++n) {
        set(coupling::ring + n, by_charge * field_energy(kind, 0, [&](int which) { return slopes.bracket[which][n]; }));
        set(coupling::ring + 8 + n, -bracket * speed * slopes.bracket[field::a][n]);
        set(coupling::ring + 16 + n, by_charge * mu * slopes.bracket[field::b][n]);
    }
    set(coupling::top_damping, 16 * Damping::at(stage, at, kind).v);
}

template <class Set>
FLUMEN_INLINE void find_lbd_couplings(const Stage& stage, int s, const SpeciesView& kind, int index, bool acts,
                                      const Set& set) {
    const auto of = [&](int which) { return acts ? stage.frictions(s, which, index) : 0; };
    const double per_speed = 1 / kind.thermal_speed;
    set(coupling::lbd_rate, of(friction::rate));
    set(coupling::lbd_drift, of(friction::drift) * per_speed);
    set(coupling::lbd_spread, of(friction::diffusion) * per_speed * per_speed - of(friction::rate));
}

/// A moment and the three below it that the derivatives in v and mu take, each times its `ladder`.
struct Rung {
    double own;
    double before;  // p - 1
    double pair;    // p - 2
    double below;   // j - 1
    double p;
    double j;

    /// `moment(p step, j step)` may give any finite number beyond the ends.
    template <class Ladder, class Moment>
    FLUMEN_INLINE static Rung of(const Ladder& factor, const Moment& moment) {
        return {moment(0, 0),
                factor(ladder::root) * moment(-1, 0),
                factor(ladder::pair) * moment(-2, 0),
                factor(ladder::j) * moment(0, -1),
                factor(ladder::p),
                factor(ladder::j)};
    }

    /// The parts that need no other point.
    template <class Couplings>
    FLUMEN_INLINE Real4 forces(const Couplings& c, double j_above) const {
        const double stretched = below - (j + 1) * own;
        const double slope = -before;
        const double s_slope = -(p + 1) * own - pair;
        const double from_beyond = (j_above - j - 1) * (j + 1) * own;  // y takes it back from above the highest j
        return {c(coupling::stretch) * stretched + c(coupling::push) * slope + c(coupling::push + 2) * s_slope +
                    c(coupling::stretch + part::by_y) * from_beyond,
                c(coupling::stretch + part::by_s) * stretched, c(coupling::stretch + part::by_s2) * stretched,
                c(coupling::stretch + part::by_y) * stretched + c(coupling::push + 1) * slope +
                    c(coupling::push + 3) * s_slope};
    }

    template <class Couplings>
    FLUMEN_INLINE double lbd(const Couplings& c) const {
        return c(coupling::lbd_drift) * before + c(coupling::lbd_spread) * (pair - 2 * below) -
               c(coupling::lbd_rate) * (p + 2 * j) * own;
    }
};

/// What stands for |s| in the damping along the field, from sqrt(p). The fastest particles are in the highest moments,
/// and the errors of the maps would make their shortest waves grow if all were damped as the thermal ones are.
FLUMEN_INLINE double typical_speed(double root) { return larger(root, 1.0); }

/// The parts from the drifts in the plane. `at` gives the values of `plane_stencil`.
template <class Couplings, class At>
FLUMEN_INLINE Real4 drift_parts(const Couplings& c, const At& at) {
    const double along_x = centred(at(10), at(4), at(0), at(8));
    const double along_y = centred(at(11), at(6), at(2), at(9));
    Real4 parts;
    FLUMEN_UNROLL
    for (int k = 0; k < part::count; ++k)
        parts[k] = c(coupling::speed + k) * along_x + c(coupling::speed + part::count + k) * along_y;
    FLUMEN_UNROLL
    for (int n = 0; n < 8; ++n) {
        parts[part::plain] += c(coupling::ring + n) * at(n);
        parts[part::by_s] += c(coupling::ring + 8 + n) * at(n);
        parts[part::by_y] += c(coupling::ring + 16 + n) * at(n);
    }
    return parts;
}

/// g, from `value(part, p step, j step)`, which may be any finite number beyond the ends.
template <class Ladder, class Value>
FLUMEN_INLINE double join_parts(const Ladder& factor, const Value& value) {
    const double by_s =
        factor(ladder::root) * value(part::by_s, -1, 0) + factor(ladder::root_above) * value(part::by_s, 1, 0);
    const double by_s2 = (2 * factor(ladder::p) + 1) * value(part::by_s2, 0, 0) +
                         factor(ladder::pair) * value(part::by_s2, -2, 0) +
                         factor(ladder::pair_above) * value(part::by_s2, 2, 0);
    const double by_y = (2 * factor(ladder::j) + 1) * value(part::by_y, 0, 0) -
                        factor(ladder::j) * value(part::by_y, 0, -1) -
                        factor(ladder::j_above) * value(part::by_y, 0, 1);
    return value(part::plain, 0, 0) + by_s + by_s2 + by_y;
}

/// Sets the `basic` moments.
template <class Row>
FLUMEN_INLINE void set_moments(const Stage& stage, int s, int index, const Expansion<Row>& f) {
    stage.moments(s, moment::density, index) = f.moment(0, 0);
    stage.moments(s, moment::flux, index) = f.moment(1, 0);
    stage.moments(s, moment::v_squared, index) = f.moment(2, 0);
    stage.moments(s, moment::mu, index) = f.moment(0, 1);
    stage.moments(s, moment::response, index) = -f.moment(0, 0);
}

}  // namespace flumen::gk
