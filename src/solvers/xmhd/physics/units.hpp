// SI units, for cases in which L0 = 1 m and B0 = 1 T.
#pragma once

#include <cmath>

#include "atomic/constants.hpp"
#include "config/section.hpp"

namespace flumen::xmhd {

struct Units {
    double density;   // m^-3
    double ion_mass;  // in proton masses

    static Units read(const config::Section& equilibrium) {
        return {equilibrium.number("density_unit"), equilibrium.number("ion_mass")};
    }

    double seconds() const { return std::sqrt(si::mu_0 * density * ion_mass * si::proton_mass); }
    double electronvolts() const { return 1 / (si::mu_0 * density * si::elementary_charge); }
};

}  // namespace flumen::xmhd
