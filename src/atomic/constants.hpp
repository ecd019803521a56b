// Physical constants in SI units (CODATA 2018).
#pragma once

namespace flumen::si {

inline constexpr double elementary_charge = 1.602176634e-19;  // C, and J per eV
inline constexpr double boltzmann = 1.380649e-23;             // J/K
inline constexpr double light_speed = 299792458;              // m/s
inline constexpr double mu_0 = 1.25663706212e-6;              // H/m
inline constexpr double epsilon_0 = 8.8541878128e-12;         // F/m
inline constexpr double gravitation = 6.6743e-11;             // m^3/(kg s^2)

inline constexpr double atomic_mass = 1.66053906660e-27;  // kg, as the next two
inline constexpr double proton_mass = 1.67262192369e-27;
inline constexpr double electron_mass = 9.1093837015e-31;

inline constexpr double kelvin_per_ev = elementary_charge / boltzmann;

}  // namespace flumen::si

namespace flumen::atomic {

inline constexpr double hydrogen_potential = 13.6;  // eV

}  // namespace flumen::atomic
