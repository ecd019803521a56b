// Monin-Obukhov similarity, as functions of ζ = z/L. Stable: Cheng and Brutsaert (2005). Unstable: Brutsaert (1999).
// Always φ = 1 - ζ ψ' and ψ(0) = 0.
#pragma once

#include <cmath>
#include <numbers>

#include "config/portable.hpp"

namespace flumen::les::stability {

FLUMEN_INLINE double stable_psi(double zeta, double a, double b) {
    return -a * std::log(zeta + std::pow(1 + std::pow(zeta, b), 1 / b));
}

/// -ζ, up to where free convection takes over.
FLUMEN_INLINE double capped(double zeta) { return smaller(-zeta, 1 / (0.41 * 0.41 * 0.41)); }

FLUMEN_INLINE double momentum_psi(double zeta) {
    if (zeta >= 0) return stable_psi(zeta, 6.1, 2.5);
    const double y = capped(zeta), x = std::cbrt(y / 0.33), c = 0.41 * std::cbrt(0.33);
    return std::log(1 + y / 0.33) - 1.23 * std::cbrt(y) + c / 2 * std::log((1 + x) * (1 + x) / (1 - x + x * x)) +
           std::numbers::sqrt3 * c * (std::atan((2 * x - 1) / std::numbers::sqrt3) + std::numbers::pi / 6);
}

FLUMEN_INLINE double heat_psi(double zeta) {
    return zeta >= 0 ? stable_psi(zeta, 5.3, 1.1) : 0.943 / 0.78 * std::log(1 + std::pow(-zeta, 0.78) / 0.33);
}

FLUMEN_INLINE double momentum_phi(double zeta) {
    if (zeta < 0) return (0.33 + 0.41 * capped(zeta) * std::cbrt(capped(zeta))) / (0.33 + capped(zeta));
    const double power = std::pow(zeta, 2.5), root = std::pow(1 + power, 1 / 2.5);
    return 1 + 6.1 * (zeta + power * root / (1 + power)) / (zeta + root);
}

}  // namespace flumen::les::stability
