// A type of rotor for actuator lines, in SI and radians: its geometry, its blades and its controllers.
#pragma once

#include "config/case.hpp"
#include "solvers/les/turbines/placement.hpp"

namespace flumen::les {

inline constexpr double rpm = std::numbers::pi / 30;

enum class SpeedControl : std::uint8_t { fixed, five_region, tip_speed_ratio };

/// The generator's torque against its speed, in rpm (Jonkman et al. 2009).
struct Generator {
    double gear_ratio;
    double cut_in_speed, optimal_start, optimal_end, rated_speed;
    double cut_in_torque, rated_torque;
    double torque_constant;
    double torque_rate_limit;

    FLUMEN_INLINE double demand(double speed) const {
        const auto line = [=](double from, double from_torque, double to, double to_torque) {
            return from_torque + (to_torque - from_torque) * (speed - from) / (to - from);
        };
        if (speed < cut_in_speed) return cut_in_torque;
        if (speed < optimal_start)
            return line(cut_in_speed, cut_in_torque, optimal_start, torque_constant * optimal_start * optimal_start);
        if (speed < optimal_end) return torque_constant * speed * speed;
        if (speed < rated_speed)
            return line(optimal_end, torque_constant * optimal_end * optimal_end, rated_speed, rated_torque);
        return rated_torque;
    }
};

/// A PI controller on the generator's rpm, in degrees, whose gains halve at `knee`.
struct PitchControl {
    bool is_on;
    double least, most;
    double proportional, integral;
    double knee;
};

struct Rotor {
    int blades;
    double hub_radius, tip_radius;
    double hub_height;  // of the shaft on the tower's axis, above the base
    double overhang;    // from there to the apex, downwind
    double tilt, precone;
    double inertia;
    SpeedControl speed_control;
    Generator generator;
    PitchControl pitch_control;
};

/// A row of a polar; the angle is in degrees.
struct PolarRow {
    double angle, lift, drag;
    double moment;  // about the quarter chord, nose up
};

struct BladeSection {
    double chord;
    double twist;  // degrees
    int airfoil;
    double flap_stiffness = 0, edge_stiffness = 0, torsion_stiffness = 0,
           mass = 0;  // of a flexible blade; the last a metre
};

struct RotorType {
    Rotor rotor;
    bool is_flexible;
    std::vector<double> radii;
    std::vector<BladeSection> sections;
    std::vector<std::vector<PolarRow>> polars;

    /// Linear between the rows, and constant beyond them.
    BladeSection section_at(double radius) const;
};

std::vector<config::Key> rotor_keys();
RotorType read_rotor(const config::Section& table);

}  // namespace flumen::les
