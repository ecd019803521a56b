// Bounds on the values at a face, and the flux between them.
#pragma once

#include "exec/intrinsics.hpp"
#include "solvers/edge/plasma/physics.hpp"

namespace flumen::edge {

/// Keeps a positive quantity positive.
FLUMEN_INLINE double bounded(double value, double step) {
    return value + larger(-0.5 * value, smaller(step, 0.5 * value));
}

/// Keeps the kinetic energy of a step in the flow below the ions' heat, from which the fluxes take it.
FLUMEN_INLINE double bounded_flow(const Physics& physics, double ti, double step) {
    const double most = exec::root_of_ratio(ti, 2 * physics.mass);
    return larger(-most, smaller(step, most));
}

struct Primitives {
    double n;
    double u;
    double ti;
    double te;

    FLUMEN_INLINE double pressure() const { return n * (ti + te); }
};

struct Fluxes {
    double particles = 0;
    double momentum = 0;
    double ion_energy = 0;
    double electron_energy = 0;
    double electron_pressure = 0;
    double speed = 0;
};

/// What a face offers to the flow: b . A, the ExB flux of volume, and curl(b / B) . A.
struct Opening {
    double parallel;
    double exb;
    double curvature;
};

/// Marquina's flux (Donat and Marquina 1996). Sound travels with the pressure of both species, so the waves are those
/// of one gas. Each side is split along its own waves; a wave is upwinded if both sides agree on its direction, and
/// gets local Lax-Friedrichs if not. The species share each wave's enthalpy and work as they share the pressure.
/// That switch is a small jump, in which an equation may have no root. Newton's method takes it as a ramp.
template <bool has_ramp>
FLUMEN_INLINE Fluxes marquina(const Physics& physics, const Primitives (&sides)[2], const Opening& opening) {
    constexpr double gamma = 5.0 / 3;
    const double acoustic = physics.holds_velocity() ? 0 : 1;
    double drift[2];
    double sound[2];
    double mach[2];
    for (int n = 0; n < 2; ++n) {
        drift[n] = sides[n].u * opening.parallel + opening.exb + sides[n].ti * opening.curvature;
        const double square = gamma / physics.mass * (sides[n].ti + sides[n].te);
        const double slowness = exec::root_of_ratio(1, square);
        sound[n] = square * slowness;
        mach[n] = sides[n].u * slowness;
    }
    Fluxes flux;
    FLUMEN_UNROLL
    for (int wave = -1; wave <= 1; ++wave) {
        const double signals[2] = {drift[0] + acoustic * wave * sound[0] * opening.parallel,
                                   drift[1] + acoustic * wave * sound[1] * opening.parallel};
        const double fastest = larger(std::abs(signals[0]), std::abs(signals[1]));
        flux.speed = larger(flux.speed, fastest);
        FLUMEN_UNROLL
        for (int n = 0; n < 2; ++n) {
            const Primitives& gas = sides[n];
            double damping = signals[0] * signals[1] > 0 ? std::abs(signals[n]) : fastest;
            if constexpr (has_ramp)
                damping +=
                    (fastest - damping) * larger(1 - 2 * signals[0] * signals[1] / (fastest * fastest + 1e-100), 0.0);
            const double speed = 0.5 * (drift[n] + wave * sound[n] * opening.parallel + (1 - 2 * n) * damping);
            const double particles = speed * gas.n * (wave == 0 ? 1 - 1 / gamma : 0.5 / gamma);
            flux.particles += particles;
            flux.momentum += particles * (gas.u + wave * sound[n]);
            const double heat = particles * wave * (2.5 * wave + gamma * mach[n]);
            flux.ion_energy += heat * gas.ti + particles * 0.5 * physics.mass * gas.u * gas.u;
            flux.electron_energy += heat * gas.te;
        }
    }
    const auto mean = [&](const auto& value) { return 0.5 * (value(sides[0]) + value(sides[1])); };
    const auto upwind = [&](double direction, const auto& value) {
        return direction > 0 ? value(sides[0]) : value(sides[1]);
    };
    flux.ion_energy +=
        opening.curvature * upwind(opening.curvature, [](const Primitives& gas) { return gas.n * gas.ti * gas.ti; });
    // The electrons' magnetic drift replaces the ions', and is the other way.
    flux.electron_energy -=
        opening.curvature *
        (1.5 * mean([](const Primitives& gas) { return gas.n * gas.te * gas.ti; }) +
         2.5 * upwind(-opening.curvature, [](const Primitives& gas) { return gas.n * gas.te * gas.te; }));
    flux.electron_pressure = opening.parallel * mean([](const Primitives& gas) { return gas.n * gas.te; });
    flux.speed += 3 * std::abs(opening.curvature) * mean([](const Primitives& gas) { return gas.ti + gas.te; });
    return flux;
}

}  // namespace flumen::edge
