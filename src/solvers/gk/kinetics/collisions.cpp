#include "solvers/gk/kinetics/collisions.hpp"

#include "solvers/gk/kinetics/lbd.hpp"
#include "solvers/gk/kinetics/maxwellian.hpp"
#include "solvers/gk/mesh/for_each_point.hpp"

namespace flumen::gk {
namespace {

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

}  // namespace

void find_frictions(const Stage& stage) {
    for_each_point("gk.frictions", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
        for (int s = 0; s < stage.phase.all_species; ++s) {
            double rate = 0;
            double flux = 0;
            double energy = 0;
            for (int other = 0; other < stage.phase.all_species; ++other) {
                const Encounter encounter = Encounter::of(stage, s, other, at);
                rate += encounter.rate;
                flux += encounter.flux;
                energy += encounter.energy;
            }
            stage.frictions(s, friction::rate, at.index) = rate;
            if (stage.moments.quantities == moment::basic) continue;

            // The drift and the diffusion for which the finite volumes of lbd.hpp make these two transfers.
            const auto sum = [&](int which) { return stage.moments(s, which, at.index); };
            const double mass = stage.phase.kinds[s].mass;
            const double spread = sum(moment::slope_1) + sum(moment::mu_spread);
            double& coldness = stage.frictions(s, friction::coldness, at.index);
            stage.frictions(s, friction::last_coldness, at.index) = coldness;
            const double steepness = Lbd{rate, 0, 0, coldness}.steepness(stage.phase.kinds[s]);
            coldness = 1 / Fluid::at(stage, s, at).temperature;
            flux += rate * sum(moment::face_1) + steepness * sum(moment::slope_2);
            energy = energy / mass +
                     rate * (sum(moment::face_2) + stage.mesh.metrics[at.table].field * sum(moment::mu_drag) / mass) +
                     steepness * sum(moment::slope_3);
            const double scale = 1 / (sum(moment::slope_0) * sum(moment::face_1) - sum(moment::face_0) * spread);
            stage.frictions(s, friction::drift, at.index) = scale * (sum(moment::slope_0) * energy - spread * flux);
            stage.frictions(s, friction::diffusion, at.index) =
                scale * (sum(moment::face_0) * energy - sum(moment::face_1) * flux);
        }
    });
}

// 2 rate (F - f), where F has the density of f, the mean of the two velocities, and the temperature that is left.
void add_bgk(const Stage& stage, const double* f, double* g) {
    for (int s = stage.phase.species.first; s < stage.phase.species.end(); ++s)
        for (int other = 0; other < stage.phase.all_species; ++other)
            add_maxwellian("gk.bgk", stage, s, f, g, false, [=] FLUMEN_DEVICE(const Spot& at) {
                const Encounter encounter = Encounter::of(stage, s, other, at);
                const Fluid& own = encounter.own;
                const double mass = stage.phase.kinds[s].mass;
                const double particles = 2 * encounter.rate * own.density;
                const double velocity = (own.velocity + encounter.other_velocity) / 2;
                const double energy =
                    encounter.energy + particles * (1.5 * own.temperature + mass / 2 * own.velocity * own.velocity);
                return Injection{velocity,  (energy / particles - mass / 2 * velocity * velocity) / 1.5,
                                 particles, particles * velocity,
                                 energy,    2 * encounter.rate};
            });
}

}  // namespace flumen::gk
