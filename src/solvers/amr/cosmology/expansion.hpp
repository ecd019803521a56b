// The expanding background, and the super-comoving units (Martel and Shapiro 1998) in which the gas does not feel it.
// Lengths are comoving Mpc, densities are over the mean of all matter, and the time τ grows by H0 dt / a².
#pragma once

#include <vector>

#include "atomic/constants.hpp"
#include "config/case.hpp"

namespace flumen::amr {

namespace cgs {
inline constexpr double megaparsec = 3.0856775814913673e24;
inline constexpr double gravitation = 1e3 * si::gravitation;
inline constexpr double light_speed = 1e2 * si::light_speed;
inline constexpr double boltzmann = 1e7 * si::boltzmann;
inline constexpr double hydrogen_mass = 1.6735575e-24;
inline constexpr double electron_volt = 1e7 * si::elementary_charge;
inline constexpr double background_temperature = 2.727;  // today
}  // namespace cgs

/// The case's units at one moment, in cgs.
struct Scales {
    double length = 1;
    double time = 1;
    double density = 1;
    double scale_factor = 1;

    /// The temperature, at pressure/density = 1, of particles with the mass of hydrogen.
    double kelvin() const { return length * length / (time * time) * cgs::hydrogen_mass / cgs::boltzmann; }
};

struct Expansion {
    explicit Expansion(config::Case& settings);

    double matter;  // Ω today, as the next two
    double lambda;
    double baryons;
    double hubble;  // km/s/Mpc
    double start;   // the first scale factor

    /// H/H0.
    double rate(double a) const;
    /// τ from one scale factor to another.
    double elapsed(double from, double to) const;
    /// The scale factor after `dt` of τ, or `most` if that comes first.
    double after(double from, double dt, double most) const;
    /// The growing mode D, which starts as a.
    double growth(double a) const;
    /// d ln D / d ln a.
    double growth_rate(double a) const;
    Scales scales(double a) const;

    static bool is_asked_for(config::Case& settings) { return settings.table("cosmology").has("omega_matter"); }
    static std::vector<config::Key> keys();
};

}  // namespace flumen::amr
