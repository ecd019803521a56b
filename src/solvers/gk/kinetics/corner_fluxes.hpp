// The fluxes of Landau's and Lorentz's operators, at the corners between four nodes of the velocity grid.
#pragma once

#include "solvers/gk/kinetics/encounter.hpp"

namespace flumen::gk {

namespace corner {
/// f, df/dv / m and df/dmu / 2B, each times the corner's share of an integral.
enum : int { value, by_v, by_mu, count };
}  // namespace corner

/// Some points, with all their velocities.
struct Batch {
    Stage stage;
    const Spot* spots;
    int count;
    double* corners;  // [point][species][quantity][mu][v]
    double* fluxes;   // [point][species][in v, in mu][mu][v]
    Range v;          // this rank's corners
    Range mu;

    FLUMEN_INLINE int offset(int n, int s, int quantities, int which, int k) const {
        return (((n * stage.phase.all_species + s) * quantities + which) * stage.phase.all_mu + k) * stage.phase.all_v;
    }
    FLUMEN_INLINE double* row(int n, int s, int which, int k) const {
        return corners + offset(n, s, corner::count, which, k);
    }
    FLUMEN_INLINE double* flux(int n, int s, int direction, int k) const {
        return fluxes + offset(n, s, 2, direction, k);
    }
    FLUMEN_INLINE double field(int n) const { return stage.mesh.metrics[spots[n].table].field; }
    FLUMEN_INLINE double radius(int n, int s, int k) const { return corner_radius(stage.phase, s, k, field(n)); }
};

FLUMEN_INLINE double corner_v(const SpeciesView& kind, int i) { return kind.v(i) + kind.dv / 2; }

void find_landau_fluxes(const Batch& batch);
/// `recoils` gets the momentum that each species of ions takes up.
void find_lorentz_fluxes(const Batch& batch, const PointValues& recoils);

}  // namespace flumen::gk
