#include "solvers/gk/kinetics/collisions.hpp"

#include "solvers/gk/kinetics/encounter.hpp"
#include "solvers/gk/kinetics/lbd.hpp"
#include "solvers/gk/kinetics/maxwellian.hpp"
#include "solvers/gk/mesh/for_each_point.hpp"

namespace flumen::gk {
namespace {

/// The drift and the diffusion with which LBD, in moments, makes these two transfers.
FLUMEN_INLINE void fit_spectral_lbd(const Stage& stage, int s, const Spot& at, double rate, double flux,
                                    double energy) {
    const Fluid fluid = Fluid::at(stage, s, at);
    const double mass = stage.phase.kinds[s].mass;
    stage.frictions(s, friction::drift, at.index) = flux / fluid.density + rate * fluid.velocity;
    stage.frictions(s, friction::diffusion, at.index) =
        (rate * fluid.temperature + (energy - mass * fluid.velocity * flux) / (3 * fluid.density)) / mass;
}

/// No eigenvalue of Landau's diffusion tensor is larger. 1 / u is bounded by the grid, and its mean by the partner's
/// heat.
FLUMEN_INLINE double landau_diffusion(const Stage& stage, int s, int other, const Spot& at) {
    const Fluid partner = Fluid::at(stage, other, at);
    const double mass = stage.phase.kinds[s].mass;
    const double thermal_speed = stage.model.collisions == Collisions::landau
                                     ? std::sqrt(partner.temperature / stage.phase.kinds[other].mass)
                                     : 0;
    return landau_strength(stage, s, other, at) * partner.density /
           (mass * mass *
            larger(1.25 * thermal_speed, corner_radius(stage.phase, s, 0, stage.mesh.metrics[at.table].field)));
}

}  // namespace

void find_frictions(const Stage& stage) {
    for_each_point("gk.frictions", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
        for (int s = 0; s < stage.phase.all_species; ++s) {
            double rate = 0;
            double flux = 0;
            double energy = 0;
            double diffusion = 0;
            const Collisions form = stage.model.collisions;
            for (int other = 0; other < stage.phase.all_species; ++other) {
                if (form == Collisions::lorentz && !scatters_on(stage.phase.kinds[s], stage.phase.kinds[other]))
                    continue;
                if (form >= Collisions::lorentz) diffusion += landau_diffusion(stage, s, other, at);
                const Encounter encounter = Encounter::of(stage, s, other, at);
                rate += encounter.rate;
                flux += encounter.flux;
                energy += encounter.energy;
            }
            stage.frictions(s, friction::rate, at.index) = rate;
            if (form == Collisions::lbd && stage.phase.spectrum.is_used())
                fit_spectral_lbd(stage, s, at, rate, flux, energy);
            if (form >= Collisions::lorentz) {
                stage.frictions(s, friction::diffusion, at.index) = diffusion;
                for (const int which : {friction::coldness, friction::last_coldness})
                    stage.frictions(s, which, at.index) = 1 / Fluid::at(stage, s, at).temperature;
            }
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
            add_maxwellian("gk.bgk", stage, s, f, g, book::none, [=] FLUMEN_DEVICE(const Spot& at) {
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
