// The state of an ideal gas in one cell.
#pragma once

#include <cmath>
#include <cstdint>

#include "exec/intrinsics.hpp"

namespace flumen::amr {

/// The first fields of the state. After the magnetic ones, if any, come the entropy and the passive scalars.
namespace field {
enum : std::uint8_t {
    density,
    momentum,
    energy = momentum + 3,
    gas_count,
    magnetic = gas_count,
    cleaning = magnetic + 3
};
}

/// Conserved variables or their fluxes: density, three of momentum, and total energy.
using Conserved = Vec<double, field::gas_count>;

/// Density, three of velocity, and pressure. A 2D gas also has a velocity along z.
struct Primitive : Vec<double, field::gas_count> {
    FLUMEN_INLINE double density() const { return items[0]; }
    FLUMEN_INLINE double velocity(int axis) const { return items[1 + axis]; }
    FLUMEN_INLINE double pressure() const { return items[4]; }
    FLUMEN_INLINE double speed_squared() const {
        return items[1] * items[1] + items[2] * items[2] + items[3] * items[3];
    }
    /// False also for a NaN.
    FLUMEN_INLINE bool is_physical() const {
        return static_cast<int>(density() > 0) & static_cast<int>(pressure() > 0);
    }
};

struct IdealGas {
    double gamma = 0;
    double gamma_less_one = 0;
    double energy_per_pressure = 0;

    IdealGas() = default;
    explicit IdealGas(double ratio) : gamma(ratio), gamma_less_one(ratio - 1), energy_per_pressure(1 / (ratio - 1)) {}

    FLUMEN_INLINE Primitive to_primitive(const Conserved& u) const {
        const double inverse = exec::reciprocal(u[0]);
        const double vx = u[1] * inverse;
        const double vy = u[2] * inverse;
        const double vz = u[3] * inverse;
        return {{u[0], vx, vy, vz, gamma_less_one * (u[4] - 0.5 * (u[1] * vx + u[2] * vy + u[3] * vz))}};
    }

    FLUMEN_INLINE double total_energy(const Primitive& w) const {
        return w.pressure() * energy_per_pressure + 0.5 * w.density() * w.speed_squared();
    }

    FLUMEN_INLINE Conserved to_conserved(const Primitive& w) const {
        return {w[0], w[0] * w[1], w[0] * w[2], w[0] * w[3], total_energy(w)};
    }

    /// Dual energy advects S = p / ρ^(γ-1).
    FLUMEN_INLINE double entropy(double density, double pressure) const {
        return pressure / std::pow(density, gamma_less_one);
    }
    FLUMEN_INLINE double pressure_from_entropy(double density, double entropy) const {
        return entropy * std::pow(density, gamma_less_one);
    }

    /// Σ (|v| + c) / Δx, whose inverse is the longest stable step. Infinite for a state that is not physical.
    FLUMEN_INLINE double signal_rate(const Primitive& w, const Real3& inverse_spacing) const {
        const double sound = exec::root_of_ratio(gamma * w.pressure(), w.density());
        const double rate = sound * (inverse_spacing[0] + inverse_spacing[1] + inverse_spacing[2]) +
                            std::fabs(w[1]) * inverse_spacing[0] + std::fabs(w[2]) * inverse_spacing[1] +
                            std::fabs(w[3]) * inverse_spacing[2];
        return (static_cast<int>(w.is_physical()) & static_cast<int>(rate < exec::infinity)) != 0 ? rate
                                                                                                  : exec::infinity;
    }
};

}  // namespace flumen::amr
