// A flexible blade: clamped beams of Hermite elements in flap and edge, stiffened by rotation and gravity, and stepped
// by the trapezoidal rule, which is Newmark's (1/4, 1/2). All is in SI.
#pragma once

#include "solvers/les/turbines/rotor.hpp"

namespace flumen::les {

inline constexpr int beam_elements = 12;
/// The deflection and its slope, at each node but the root.
inline constexpr int beam_unknowns = 2 * beam_elements;
using BeamVector = Vec<double, beam_unknowns>;

/// Symmetric. Entry (n, d) lies d places left of the diagonal in row n.
struct BeamMatrix {
    static constexpr int band = 4;
    Vec<Vec<double, band>, beam_unknowns> rows;

    FLUMEN_INLINE void add_product(double factor, const BeamVector& x, BeamVector& sum) const {
        for (int n = 0; n < beam_unknowns; ++n)
            for (int d = 0; d < band && d <= n; ++d) {
                sum[n] += factor * rows[n][d] * x[n - d];
                if (d > 0) sum[n - d] += factor * rows[n][d] * x[n];
            }
    }

    FLUMEN_INLINE void add(double factor, const BeamMatrix& other) {
        for (int n = 0; n < beam_unknowns; ++n)
            for (int d = 0; d < band; ++d) rows[n][d] += factor * other.rows[n][d];
    }

    /// In place, by L D Lᵀ.
    FLUMEN_INLINE void solve(BeamVector& x) {
        for (int n = 0; n < beam_unknowns; ++n)
            for (int d = smaller(band - 1, n); d > 0; --d) {
                const double factor = rows[n][d] / rows[n - d][0];
                for (int nearer = d - 1; nearer >= 0; --nearer)
                    rows[n][nearer] -= factor * (nearer == 0 ? rows[n][d] : rows[n - nearer][d - nearer]);
                x[n] -= factor * x[n - d];
            }
        for (int n = beam_unknowns - 1; n >= 0; --n) {
            for (int d = 1; d < band && n + d < beam_unknowns; ++d) x[n] -= rows[n + d][d] * x[n + d];
            x[n] /= rows[n][0];
        }
    }
};

/// The four unknowns of the element that holds a place, with their shapes there.
struct BeamShape {
    int first;  // -2 in the first element, whose root is clamped
    Vec<double, 4> values;

    /// `along` is measured from the root.
    FLUMEN_INLINE static BeamShape at(double along, double length) {
        const double size = length / beam_elements;
        const int element = smaller(static_cast<int>(along / size), beam_elements - 1);
        const double s = along / size - element, t = 1 - s;
        return {2 * element - 2, {t * t * (1 + 2 * s), size * s * t * t, s * s * (1 + 2 * t), -size * s * s * t}};
    }

    FLUMEN_INLINE double of(const BeamVector& x) const {
        double sum = 0;
        for (int n = first < 0 ? 2 : 0; n < 4; ++n) sum += values[n] * x[first + n];
        return sum;
    }

    FLUMEN_INLINE void add_load(double force, BeamVector& loads) const {
        for (int n = first < 0 ? 2 : 0; n < 4; ++n) loads[first + n] += force * values[n];
    }
};

struct BeamState {
    BeamVector deflection, speed;
    BeamVector felt_speed;  // at which the air's loads were found
};

namespace bend {
enum : std::uint8_t { flap, edge };  // downwind, and against the blade's motion
}

struct BeamDrive {
    int way;
    double rotor_speed, precone;
    double gravity_across, gravity_outward;
    double air_density;  // zero unless the blade's speed changes its loads
};

struct Beam {
    double length;
    BeamMatrix mass;
    Vec<BeamMatrix, 2> bending;
    BeamMatrix centrifugal;  // for a unit rotor speed
    BeamMatrix hanging;      // for a unit gravity along the blade
    BeamMatrix air;          // the damping of a thin airfoil, for a unit density and rotor speed
    BeamVector weight, moment_of_mass;

    /// `loads` are the air's, on entry. They were found at an older speed, so the change of their damping is implicit.
    FLUMEN_INLINE void advance(const BeamDrive& drive, double dt, BeamVector loads, BeamState& state) const {
        constexpr double mass_damping = 0.03, stiffness_damping = 5e-4;  // Rayleigh's, in 1/s and s
        const double spin = drive.rotor_speed * drive.rotor_speed, cone = std::cos(drive.precone),
                     lean = std::sin(drive.precone);
        const bool is_flap = drive.way == bend::flap;
        BeamMatrix matrix = bending[drive.way];
        matrix.add(spin * cone * cone, centrifugal);
        matrix.add(drive.gravity_outward, hanging);
        matrix.add(-spin * (is_flap ? lean * lean : 1), mass);

        BeamVector middle;
        for (int n = 0; n < beam_unknowns; ++n) {
            middle[n] = state.deflection[n] + dt / 2 * state.speed[n];
            loads[n] += drive.gravity_across * weight[n] - (is_flap ? spin * lean * cone * moment_of_mass[n] : 0);
        }
        matrix.add_product(-1, middle, loads);
        mass.add_product(-mass_damping, state.speed, loads);
        bending[drive.way].add_product(-stiffness_damping, state.speed, loads);

        matrix.add(dt / 4 - 1, matrix);
        matrix.add(1 / dt + mass_damping / 2, mass);
        matrix.add(stiffness_damping / 2, bending[drive.way]);
        if (is_flap) {
            BeamVector unfelt;
            for (int n = 0; n < beam_unknowns; ++n) unfelt[n] = state.speed[n] - state.felt_speed[n];
            air.add_product(-drive.air_density * drive.rotor_speed, unfelt, loads);
            matrix.add(drive.air_density * drive.rotor_speed, air);
        }
        matrix.solve(loads);
        for (int n = 0; n < beam_unknowns; ++n) {
            state.deflection[n] = middle[n] + dt / 2 * (state.speed[n] + loads[n]);
            state.speed[n] += loads[n];
        }
    }
};

Beam make_beam(const RotorType& type);

}  // namespace flumen::les
