// Physical sputtering at normal incidence: Bohdansky's formula, with the threshold and the factor of García-Rosales,
// Eckstein and Roth (1994).
#pragma once

#include <cmath>

#include "atomic/element.hpp"
#include "config/portable.hpp"

namespace flumen::atomic {

struct Sputtering {
    double factor = 0;
    double threshold = 1;  // eV, as the next
    double screening = 1;

    /// `binding` is the surface binding energy, in eV.
    static Sputtering of(const Element& ion, const Element& wall, double binding) {
        const double ratio = wall.mass / ion.mass;
        const double charges = ion.charge * wall.charge;
        const double shells = std::pow(ion.charge, 2.0 / 3) + std::pow(wall.charge, 2.0 / 3);
        return {1.633 * std::pow(charges / binding, 2.0 / 3) * std::cbrt(shells) * std::pow(ratio, 1.0 / 6) /
                    (1 + ratio) * (0.15 + 0.05 * ratio) / (1 + 0.05 * std::pow(ratio, 1.6)),
                binding * (7 * std::pow(ratio, -0.54) + 0.15 * std::pow(ratio, 1.12)),
                30.74 * (1 + 1 / ratio) * charges * std::sqrt(shells)};
    }

    /// Atoms an ion, for its energy in eV.
    FLUMEN_INLINE double yield(double energy) const {
        if (factor == 0 || !(energy > threshold)) return 0;
        const double reduced = energy / screening;
        const double stopping = 0.5 * std::log(1 + 1.2288 * reduced) /
                                (reduced + 0.1728 * std::sqrt(reduced) + 0.008 * std::pow(reduced, 0.1504));
        const double part = threshold / energy;
        return factor * stopping * (1 - std::cbrt(part * part)) * (1 - part) * (1 - part);
    }
};

}  // namespace flumen::atomic
