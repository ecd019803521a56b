// The actuator lines of a case, as flat lists of turbines, blades and points. All is in SI and radians, but for the
// angles that meet the polars, which are in degrees.
#pragma once

#include "exec/formula_set.hpp"
#include "solvers/les/flow.hpp"
#include "solvers/les/turbines/beam.hpp"

namespace flumen::les {

/// Gaussians are cut at a thousandth of their peak: this many widths out.
inline constexpr double kernel_reach = 2.628260884878466;

struct LineTurbine {
    Rotor rotor;
    Real3 tower_top;
    int first_blade;  // each blade counts once for each sector
    int sectors;
    double sector_step;
    int first_point, points;  // a blade; the last blade's are followed by one for the nacelle
    double spin;              // 1 if right-handed about the downwind shaft, else -1
    double width;             // ε
    double pitch;
    double tip_speed_ratio;
    double nacelle_drag, nacelle_width;
    double optimal_width;  // in chords; 0 without the tip correction
    bool samples_with_kernel;
    int interval;
    int beam = -1;                  // of flexible blades
    bool feels_speed, feels_twist;  // of their bending

    FLUMEN_INLINE int blade_count() const { return rotor.blades * sectors; }
    FLUMEN_INLINE int nacelle_point() const { return first_point + blade_count() * points; }
    FLUMEN_INLINE double segment() const { return (rotor.tip_radius - rotor.hub_radius) / points; }
    FLUMEN_INLINE bool is_due(std::int64_t step) const { return (step - 1) % interval == 0; }
};

struct LinePoint {
    int turbine;
    int blade;  // -1 for the nacelle
    double radius, chord, twist;
    int first_row, rows;  // of its polar
    double torsion_stiffness = 0;
};

struct LineState {
    double speed, azimuth, yaw;
    double generator_torque;
    double pitch, speed_error_integral;  // of the controller
    // From when the forces were last found; they are held there until the next time.
    Real3 apex, shaft;
    double thrust, torque;  // over the density
    double free_wind;       // negative before the first forces
};

struct LineFarm {
    LineFarm(config::Case& settings, const Flow& flow, std::set<std::string>& taken);
    static std::vector<config::Key> keys();

    std::vector<std::string> names;
    std::vector<Reach> reaches;  // in the case's units
    std::vector<LineTurbine> turbines;
    std::vector<LineState> first_states;
    std::vector<LinePoint> points;
    std::vector<PolarRow> polars;
    std::vector<Beam> beams;
    exec::FormulaSet yaws;
    double longest_step = HUGE_VAL;  // s
    int blades = 0;
    double density = 0;
    bool deals_points = false;

private:
    void add_group(const config::Section& group, const RotorType& type, const Flow& flow, std::set<std::string>& taken);
};

}  // namespace flumen::les
