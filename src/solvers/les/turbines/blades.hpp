// The physics of one actuator-line turbine (Sørensen and Shen 2002): its drive train, and the loads on its blades.
#pragma once

#include "solvers/les/turbines/line_farm.hpp"
#include "solvers/les/turbines/vectors.hpp"

namespace flumen::les {

/// What a point does to the fluid, over the density, and the flow that it meets.
struct PointLoad {
    Real3 force;
    double torque;
    double pitching;                     // on the blade, nose up
    double axial_wind, tangential_wind;  // relative to the blade, without the tip correction
    double attack, lift, drag;           // the angle, and the coefficients
    double induction;                    // by momentum theory

    FLUMEN_INLINE double speed() const {
        return std::sqrt(axial_wind * axial_wind + tangential_wind * tangential_wind);
    }
};

/// The tip correction's change to the relative wind.
struct Downwash {
    double axial, tangential;
};

/// What a flexible blade does at a point.
struct Flexure {
    Vec<double, 2> speed;  // by `bend`
    double twist;          // degrees, nose up
};

/// Downwind, and against the blade's motion.
FLUMEN_INLINE Vec<Real3, 2> bend_directions(const LineTurbine& turbine, const LineState& state,
                                            const Real3& direction) {
    const Real3 along = scaled(turbine.spin, direction),
                edge = scaled(1 / std::cos(turbine.rotor.precone), cross(along, state.shaft));
    return {cross(edge, along), edge};
}

FLUMEN_INLINE double clamped(double value, double least, double most) { return larger(least, smaller(most, value)); }

/// Uses the aerodynamic torque of the step before.
FLUMEN_INLINE void advance_drive_train(const LineTurbine& turbine, double density, double dt, LineState& state) {
    const Rotor& rotor = turbine.rotor;
    const Generator& generator = rotor.generator;
    const PitchControl& control = rotor.pitch_control;
    if (rotor.speed_control == SpeedControl::five_region) {
        const double limit = generator.torque_rate_limit * dt;
        state.generator_torque = clamped(generator.demand(state.speed / rpm * generator.gear_ratio),
                                         state.generator_torque - limit, state.generator_torque + limit);
        state.speed =
            larger(0.0, state.speed + dt / rotor.inertia *
                                          (density * state.torque - generator.gear_ratio * state.generator_torque));
        if (!control.is_on) state.speed = smaller(state.speed, generator.rated_speed * rpm / generator.gear_ratio);
    } else if (rotor.speed_control == SpeedControl::tip_speed_ratio && state.free_wind >= 0) {
        state.speed = turbine.tip_speed_ratio * state.free_wind / rotor.tip_radius;
    }
    if (control.is_on) {
        const double schedule = 1 / (1 + state.pitch / control.knee), integral_gain = schedule * control.integral;
        const double error = state.speed / rpm * generator.gear_ratio - generator.rated_speed;
        state.speed_error_integral = clamped(state.speed_error_integral + error * dt, control.least / integral_gain,
                                             control.most / integral_gain);
        state.pitch = clamped(schedule * control.proportional * error + integral_gain * state.speed_error_integral,
                              control.least, control.most);
    } else {
        state.pitch = 0;
    }
    state.azimuth = std::fmod(state.azimuth + state.speed * dt, 2 * std::numbers::pi);
}

/// Sets the apex and the shaft, and writes the direction of each blade.
FLUMEN_INLINE void place_blades(const LineTurbine& turbine, LineState& state, Real3* directions) {
    const Rotor& rotor = turbine.rotor;
    const double cos_yaw = std::cos(state.yaw), sin_yaw = std::sin(state.yaw), cos_tilt = std::cos(rotor.tilt),
                 sin_tilt = std::sin(rotor.tilt);
    state.shaft = {cos_tilt * cos_yaw, cos_tilt * sin_yaw, sin_tilt};
    state.apex = plus(turbine.tower_top, scaled(rotor.overhang, state.shaft));
    const Real3 up{-sin_tilt * cos_yaw, -sin_tilt * sin_yaw, cos_tilt}, ahead = cross(state.shaft, up);
    for (int blade = 0; blade < rotor.blades; ++blade)
        for (int sector = 0; sector < turbine.sectors; ++sector) {
            const double angle = turbine.spin * state.azimuth + 2 * std::numbers::pi * blade / rotor.blades +
                                 sector * turbine.sector_step;
            const Real3 outward = plus(scaled(std::cos(angle), up), scaled(std::sin(angle), ahead));
            directions[blade * turbine.sectors + sector] =
                plus(scaled(std::cos(rotor.precone), outward), scaled(std::sin(rotor.precone), state.shaft));
        }
}

FLUMEN_INLINE PolarRow look_up(const PolarRow* rows, int count, double angle) {
    int low = 0;
    for (int high = count - 1; high - low > 1;) {
        const int middle = (low + high) / 2;
        (rows[middle].angle <= angle ? low : high) = middle;
    }
    const PolarRow a = rows[low], b = rows[low + 1];
    const double weight = (angle - a.angle) / (b.angle - a.angle);
    return {angle, a.lift + weight * (b.lift - a.lift), a.drag + weight * (b.drag - a.drag),
            a.moment + weight * (b.moment - a.moment)};
}

FLUMEN_INLINE PointLoad blade_load(const LineTurbine& turbine, const LineState& state, const LinePoint& point,
                                   const Real3& direction, const PolarRow* polars, const Real3& wind,
                                   const Downwash& downwash, const Flexure& flexure) {
    const double cone = std::cos(turbine.rotor.precone);
    const auto [e1, e2] = bend_directions(turbine, state, direction).items;
    PointLoad load{};
    load.axial_wind = inner(e1, wind) - (turbine.feels_speed ? flexure.speed[bend::flap] : 0);
    load.tangential_wind =
        inner(e2, wind) + state.speed * point.radius * cone - (turbine.feels_speed ? flexure.speed[bend::edge] : 0);
    const double inflow = std::atan2(load.axial_wind + downwash.axial, load.tangential_wind + downwash.tangential);
    load.attack = std::remainder(
        inflow / degree - point.twist - turbine.pitch - state.pitch + (turbine.feels_twist ? flexure.twist : 0), 360.0);
    const PolarRow polar = look_up(polars + point.first_row, point.rows, load.attack);
    load.lift = polar.lift;
    load.drag = polar.drag;

    const double sine = std::sin(inflow), cosine = std::cos(inflow);
    const double normal = polar.lift * cosine + polar.drag * sine, driving = polar.lift * sine - polar.drag * cosine;
    const double pressure = 0.5 * load.speed() * load.speed() * point.chord * turbine.segment() / turbine.sectors;
    load.force = plus(scaled(-pressure * normal, e1), scaled(pressure * driving, e2));
    load.pitching = pressure * point.chord * polar.moment;
    load.torque = pressure * driving * point.radius * cone;
    const double loading = turbine.rotor.blades * point.chord / (2 * std::numbers::pi * point.radius) * normal;
    load.induction = loading > 0 ? loading / (4 * sine * sine + loading) : 0;
    return load;
}

FLUMEN_INLINE PointLoad nacelle_load(const LineTurbine& turbine, const LineState& state, const Real3& wind) {
    const double hub = turbine.rotor.hub_radius, drag = turbine.nacelle_drag;
    // The kernel slows the flow at its own centre.
    const double speed =
        inner(wind, state.shaft) / (1 - drag * hub * hub / (4 * turbine.nacelle_width * turbine.nacelle_width));
    PointLoad load{};
    load.force = scaled(-0.5 * drag * std::numbers::pi * hub * hub * speed * std::fabs(speed), state.shaft);
    return load;
}

/// The downwash of a filtered lifting line at the optimal width, less that at the actual one (Martínez-Tossas and
/// Meneveau 2019), at point `own` of a blade's `points` and `loads`.
FLUMEN_INLINE Downwash missing_downwash(const LineTurbine& turbine, const LinePoint* points, const PointLoad* loads,
                                        int own) {
    const auto lift = [&](int n) {
        return 0.5 * loads[n].lift * points[n].chord * loads[n].speed() * loads[n].speed();
    };
    const double optimal = turbine.optimal_width * points[own].chord;
    const int last = turbine.points - 1;
    const int span = static_cast<int>(
        smaller<double>(last, 6 * larger(turbine.width, optimal) / turbine.segment()));  // beyond, both agree
    double sum = 0;
    for (int n = larger(0, own - span); n <= smaller(last, own + span); ++n) {
        if (n == own) continue;
        const double shed = n == 0 ? lift(0) : (n == last ? -lift(last) : (lift(n + 1) - lift(n - 1)) / 2);
        const double distance = points[own].radius - points[n].radius;
        const auto core = [&](double width) { return std::exp(-distance * distance / (width * width)); };
        sum -= shed * (core(turbine.width) - core(optimal)) / (4 * std::numbers::pi * distance);
    }
    const double speed = loads[own].speed();
    if (speed == 0) return {};
    return {sum * loads[own].tangential_wind / (speed * speed), -sum * loads[own].axial_wind / (speed * speed)};
}

}  // namespace flumen::les
