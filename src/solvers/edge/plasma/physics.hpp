// The constants of the model, and the single-ion closure (Braginskii 1965) as functions of values.
#pragma once

#include <cmath>
#include <numbers>

#include "atomic/constants.hpp"
#include "exec/elementary.hpp"

namespace flumen::edge {

using si::atomic_mass;
using si::elementary_charge;
using si::mu_0;
/// Masses are over the elementary charge, so that m v^2 is in eV.
inline constexpr double electron_mass = si::electron_mass / elementary_charge;

/// A positive number replaces the formula of the same name, and zero leaves it.
struct Physics {
    double mass = 0;
    double drifts = 0;  // these three are 1 or 0
    double inertia = 0;
    double polarisation = 0;
    bool currents = false;
    bool stretching = false;  // of the vorticity
    bool neutrals = false;
    bool kinetic = false;  // those neutrals
    bool is_mixed = false;
    bool induction = false;
    bool flutter = false;
    int weno = 3;
    double boussinesq_density = 0;
    Vec<bool, 4> frozen{};  // density, velocity, and the ions' and the electrons' temperature

    double coulomb_logarithm = 0;
    double electron_conductivity = 0;  // over T^2.5, in 1/(m s eV^2.5)
    double ion_conductivity = 0;
    double viscosity = 0;  // these two are factors
    double heat_exchange = 0;
    double flux_limit = 0;

    double electron_transmission = 0;
    double ion_transmission = 0;
    double decay_length = 0;

    double neutral_diffusivity = 0;
    double sticking = 0;  // the part of the atoms that any wall keeps
    double neutral_energy = 0;
    double ionisation_potential = atomic::hydrogen_potential;

    static constexpr double friction = 0.5129;
    static constexpr double thermal_force = 0.7110;
    static constexpr double electron_heat = 3.1616;
    static constexpr double ion_heat = 3.906;
    static constexpr double ion_stress = 0.960;

    FLUMEN_INLINE bool holds_density() const { return frozen[0]; }
    FLUMEN_INLINE bool holds_velocity() const { return frozen[1]; }
    FLUMEN_INLINE bool holds_ion_temperature() const { return frozen[2]; }
    FLUMEN_INLINE bool holds_electron_temperature() const { return frozen[3]; }

    FLUMEN_INLINE double ion_energy(double n, double u, double t) const { return n * (1.5 * t + 0.5 * mass * u * u); }
    FLUMEN_INLINE double sound_speed(double ti, double te) const { return std::sqrt((ti + te) / mass); }
    /// The floating potential over Te.
    FLUMEN_INLINE double sheath_drop(double ti, double te) const {
        return -0.5 * std::log(2 * std::numbers::pi * electron_mass / mass * (1 + ti / te));
    }

    // Braginskii's collision times are these times T^1.5 / n. The factor is 3 (2 pi)^1.5 eps0^2 / e^2, in these units.
    static constexpr double collision_factor = 1.44300e17;
    FLUMEN_INLINE double electron_collisions(double n, double te) const {
        return collision_factor * std::sqrt(electron_mass) / logarithm(31 + 0.5 * exec::logarithm(te * te / n));
    }
    FLUMEN_INLINE double ion_collisions(double n, double ti) const {
        return collision_factor * std::sqrt(2 * mass) / logarithm(29.56 + 0.5 * exec::logarithm(ti * ti * ti / n));
    }
    FLUMEN_INLINE double logarithm(double formula) const {
        return coulomb_logarithm > 0 ? coulomb_logarithm : larger(formula, 2.0);
    }

    /// Each over T^2.5, from its species' `collisions`.
    FLUMEN_INLINE double electron_conduction(double collisions) const {
        return electron_conductivity > 0 ? electron_conductivity : electron_heat * collisions / electron_mass;
    }
    FLUMEN_INLINE double ion_conduction(double collisions) const {
        return ion_conductivity > 0 ? ion_conductivity : ion_heat * collisions / mass;
    }
    FLUMEN_INLINE double ion_viscosity(double collisions) const { return viscosity * ion_stress * collisions; }

    /// The rate at which each species' temperature moves towards the other's.
    FLUMEN_INLINE double exchange_rate(double electron_time) const {
        return heat_exchange * 2 * electron_mass / (mass * electron_time);
    }
    /// The polarisation current is minus the rate of change of this times the gradient of the potential.
    FLUMEN_INLINE double permittivity(double n, double field) const {
        return elementary_charge * mass * (boussinesq_density > 0 ? boussinesq_density : n) / (field * field);
    }
};

FLUMEN_INLINE double power_1_5(double x) { return x * std::sqrt(x); }
FLUMEN_INLINE double power_2_5(double x) { return x * x * std::sqrt(x); }

}  // namespace flumen::edge
