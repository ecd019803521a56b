// What one species does to another by collisions, from their moments.
#pragma once

#include <numbers>

#include "solvers/gk/stage.hpp"

namespace flumen::gk {

struct Partner {
    const SpeciesView& kind;
    Fluid fluid;
};

/// The same for both orders. Ions with ions, and electrons with electrons, are from the NRL Plasma Formulary.
FLUMEN_INLINE double coulomb_logarithm(const Coefficients& model, const Partner& a, const Partner& b) {
    if (model.coulomb_logarithm > 0) return model.coulomb_logarithm;
    const double n_a = a.fluid.density * model.density_unit;
    const double n_b = b.fluid.density * model.density_unit;
    const double t_a = a.fluid.temperature * model.temperature_unit;
    const double t_b = b.fluid.temperature * model.temperature_unit;
    const double z_a = a.kind.charge;
    const double z_b = b.kind.charge;
    double value = 0;
    if (z_a * z_b < 0) {
        value = 31 - std::log(z_a < 0 ? n_a : n_b) / 2 + std::log(z_a < 0 ? t_a : t_b);
    } else if (z_a < 0) {
        const double log_t = std::log((t_a + t_b) / 2);
        value =
            23.5 - std::log(0.5e-6 * (n_a + n_b)) / 2 + 1.25 * log_t - std::sqrt(1e-5 + (log_t - 2) * (log_t - 2) / 16);
    } else {
        value = 23 - std::log(z_a * z_b * (a.kind.mass + b.kind.mass) / (a.kind.mass * t_b + b.kind.mass * t_a) *
                              std::sqrt(1e-6 * (n_a * z_a * z_a / t_a + n_b * z_b * z_b / t_b)));
    }
    return larger(value, 2.0);
}

/// What species b does to species a.
struct Encounter {
    double rate;
    Fluid own;
    double flux;    // the rate of change of the integral of v f
    double energy;  // and of the energy
    double other_velocity;

    FLUMEN_INLINE static Encounter of(const Stage& stage, int own, int other, const Spot& at) {
        const Partner a{stage.phase.kinds[own], Fluid::at(stage, own, at)};
        const Partner b{stage.phase.kinds[other], Fluid::at(stage, other, at)};
        const double mass = a.kind.mass + b.kind.mass;
        const double temperature = (b.kind.mass * a.fluid.temperature + a.kind.mass * b.fluid.temperature) / mass;
        const double charges = a.kind.charge * b.kind.charge;
        const double rate = stage.model.collision_rate * coulomb_logarithm(stage.model, a, b) * b.fluid.density *
                            charges * charges /
                            (temperature * std::sqrt(temperature * a.kind.mass * mass / b.kind.mass));
        const double slip = a.fluid.velocity - b.fluid.velocity;
        const double heating = (3 * (b.fluid.temperature - a.fluid.temperature) + b.kind.mass * slip * slip) / mass;
        return {rate, a.fluid, -rate * a.fluid.density * slip,
                rate * a.kind.mass * a.fluid.density * (heating - a.fluid.velocity * slip), b.fluid.velocity};
    }
};

/// q_a^2 q_b^2 ln(Lambda) / 8 pi epsilon_0^2, the factor before Landau's integral.
FLUMEN_INLINE double landau_strength(const Stage& stage, int own, int other, const Spot& at) {
    const Partner a{stage.phase.kinds[own], Fluid::at(stage, own, at)};
    const Partner b{stage.phase.kinds[other], Fluid::at(stage, other, at)};
    const double charges = a.kind.charge * b.kind.charge;
    return 0.75 * std::sqrt(2 * std::numbers::pi) * stage.model.collision_rate * coulomb_logarithm(stage.model, a, b) *
           charges * charges;
}

/// Under Lorentz's operator.
FLUMEN_INLINE bool scatters_on(const SpeciesView& own, const SpeciesView& other) {
    return own.charge < 0 && other.charge > 0;
}

/// Midway in sqrt(mu) between a node and the next.
FLUMEN_INLINE double corner_mu(const MuNode& node) {
    return (2 * node.mu + node.gap[1] + 2 * std::sqrt(node.mu * (node.mu + node.gap[1]))) / 4;
}

/// The perpendicular speed there.
FLUMEN_INLINE double corner_radius(const PhaseView& phase, int s, int k, double field) {
    return std::sqrt(2 * corner_mu(phase.node(s, k)) * field / phase.kinds[s].mass);
}

}  // namespace flumen::gk
