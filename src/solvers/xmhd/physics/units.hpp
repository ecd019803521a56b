// SI units, for cases in which L0 = 1 m and B0 = 1 T.
#pragma once

#include <cmath>
#include <numbers>

#include "config/section.hpp"

namespace flumen::xmhd {

inline constexpr double mu_0 = 4e-7 * std::numbers::pi;
inline constexpr double proton_mass = 1.67262192e-27;
inline constexpr double atomic_mass = 1.66053906660e-27;
inline constexpr double electron_charge = 1.602176634e-19;

struct Units {
    double density;   // m^-3
    double ion_mass;  // in proton masses

    static Units read(const config::Section& equilibrium) {
        return {equilibrium.number("density_unit"), equilibrium.number("ion_mass")};
    }

    double seconds() const { return std::sqrt(mu_0 * density * ion_mass * proton_mass); }
    double electronvolts() const { return 1 / (mu_0 * density * electron_charge); }
};

}  // namespace flumen::xmhd
