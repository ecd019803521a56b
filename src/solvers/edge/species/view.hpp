// A mixture, as kernels see it. Each ion with its own electrons is a plasma of one species, in which the electrons'
// temperature stands as Z Te and the magnetic drifts are divided by Z. The whole plasma's set of fields has the
// electrons' density, the flow of mass, and the ions' pressure over that density.
#pragma once

#include "solvers/edge/species/closure.hpp"

namespace flumen::edge {

struct Ion {
    double mass;
    double charge;
    double potential;  // eV, to make it from the charge below
    int step;          // of that, in the table of rates; -1 for hydrogen
};

/// What neighbouring cells need of the closure: for each ion and then the electrons, and after those once.
namespace shared {
enum : int { conduction, viscous, cross_flux, per_species };
enum : int { mass_density, mass_temperature, friction, thermal_force, slip, count };
}  // namespace shared

struct MixtureView {
    Stage whole;
    const Ion* ions;
    int count;
    Parts parts;
    Fields closed;

    /// An ion's own among the sets of a state.
    FLUMEN_INLINE static Fields of(const Fields& state, int ion) { return state.from(field::of_ion(ion)); }
    FLUMEN_INLINE Fields star(int ion) const { return of(whole.star, ion); }
    FLUMEN_INLINE Fields next(int ion) const { return of(whole.next, ion); }
    FLUMEN_INLINE Fields flux(int ion) const { return whole.flux.from((ion + 1) * flux::count); }
    FLUMEN_INLINE Fields work(int ion) const { return whole.work.from((ion + 1) * work::count); }
    FLUMEN_INLINE Values of_species(int species, int which) const {
        return closed[species * shared::per_species + which];
    }
    FLUMEN_INLINE Values of_all(int which) const { return of_species(count + 1, which); }
    FLUMEN_INLINE double energy(int ion, double u, double t) const { return 1.5 * t + 0.5 * ions[ion].mass * u * u; }

    /// The part of a collisional term that the explicit update takes at the extrapolated state: all of a slow one,
    /// which is then of second order, and none of a stiff one. The implicit solve takes it back.
    FLUMEN_INLINE double foreseen(double coefficient, double capacity) const {
        const double stiffness = whole.evaluates ? 0 : whole.h * coefficient / capacity;
        return 1 / (1 + stiffness * stiffness);
    }
    FLUMEN_INLINE double foreseen_force(int ion, int place) const {
        return parts(ion, part::force, place) *
               foreseen(parts(ion, part::drag, place), ions[ion].mass * parts(ion, part::density, place));
    }
    FLUMEN_INLINE double foreseen_heating(int species, int place) const {
        return parts(species, part::heating, place) *
               foreseen(parts(species, part::exchange, place), 1.5 * parts(species, part::density, place));
    }
};

}  // namespace flumen::edge
