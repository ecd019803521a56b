// Well-balanced reconstruction. Slopes are those of the deviation from the background. The pressure's also leaves out
// the weight of the density's deviation (Käppeli and Mishra 2016), so a mirror is the right image at a wall.
#pragma once

#include "solvers/amr/gravity/strata.hpp"
#include "solvers/amr/hydro/reconstruction.hpp"

namespace flumen::amr {

/// Along one axis, the values at the faces are centre ± half + bend.
struct Layering {
    double density_half;
    double pressure_half;
    double density_bend;
    double pressure_bend;
    double borne_half;  // the part of `pressure_half` that bears the weight of the gas, and so moves nothing
};

/// The arguments are the cells below, here and above.
FLUMEN_INLINE Layering layering(const Vec<Stratum, 3>& strata, const Real3& density, const Real3& pressure,
                                double limiter) {
    const auto extra = [&](int n) { return density[n] - strata[n].density; };
    const auto rise = [&](int n) { return strata[n].potential - strata[1].potential; };
    const auto free = [&](int n) { return pressure[n] - strata[n].pressure + 0.5 * (extra(1) + extra(n)) * rise(n); };
    const auto density_step = [&](int n) { return 0.25 * (strata[n].density - strata[1].density); };
    const auto pressure_step = [&](int n) {
        return 0.25 * (strata[n].pressure - strata[1].pressure - extra(1) * rise(n));
    };
    const double borne = pressure_step(2) - pressure_step(0);
    return {half_slope(extra(0), extra(1), extra(2), limiter) + (density_step(2) - density_step(0)),
            half_slope(free(0), pressure[1] - strata[1].pressure, free(2), limiter) + borne,
            density_step(2) + density_step(0), pressure_step(2) + pressure_step(0), borne};
}

/// The least share of its cell's density and pressure that a face keeps, where a scale height is not resolved.
inline constexpr double least_face_share = 0.01;

}  // namespace flumen::amr
