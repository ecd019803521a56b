// Between blade points, which are in SI, and the grid, which is in the case's units: sampling and spreading.
#pragma once

#include "solvers/les/turbines/blades.hpp"

namespace flumen::les {

/// A slab's part of a weighted mean of the velocity.
struct Sample {
    Real3 velocity;
    double weight;

    FLUMEN_INLINE void add(const RotorZone& zone, int i, int j, int k, double share) {
        const int site = zone.grid.site(wrapped(i, zone.grid.nx), wrapped(j, zone.grid.ny));
        for (int axis = 0; axis < 3; ++axis) velocity[axis] += share * zone.fields[axis](k, site);
        weight += share;
    }
};

/// Trilinear. The slab that holds the centre below the point takes all of it.
FLUMEN_INLINE Sample sample_at(const RotorZone& zone, const Real3& at) {
    const Grid& grid = zone.grid;
    const Real3 cells{at[0] / grid.dx, at[1] / grid.dy, clamped(at[2] / grid.dz - 0.5, 0, grid.nz - 1)};
    const Int3 low{static_cast<int>(std::floor(cells[0])), static_cast<int>(std::floor(cells[1])),
                   smaller(static_cast<int>(cells[2]), grid.nz - 2)};
    Sample sample{};
    if (!zone.planes.holds(low[2])) return sample;
    for (int corner = 0; corner < 8; ++corner) {
        double share = 1;
        for (int axis = 0; axis < 3; ++axis)
            share *= (corner >> axis & 1) != 0 ? cells[axis] - low[axis] : 1 - (cells[axis] - low[axis]);
        sample.add(zone, low[0] + (corner & 1), low[1] + (corner >> 1 & 1), low[2] + (corner >> 2), share);
    }
    return sample;
}

/// Under the spreading kernel (Spalart's proposal, in Churchfield et al. 2017).
FLUMEN_INLINE Sample sample_around(const RotorZone& zone, const Real3& at, double width) {
    const Grid& grid = zone.grid;
    const double reach = kernel_reach * width;
    const auto first = [](double cells) { return static_cast<int>(std::ceil(cells)); };
    Sample sample{};
    for (int k = larger(zone.planes.first, first((at[2] - reach) / grid.dz - 0.5));
         k < zone.planes.end && grid.centre_height(k) <= at[2] + reach; ++k)
        for (int j = first((at[1] - reach) / grid.dy); j * grid.dy <= at[1] + reach; ++j)
            for (int i = first((at[0] - reach) / grid.dx); i * grid.dx <= at[0] + reach; ++i) {
                const Real3 offset{i * grid.dx - at[0], j * grid.dy - at[1], grid.centre_height(k) - at[2]};
                if (inner(offset, offset) <= reach * reach)
                    sample.add(zone, i, j, k, std::exp(-inner(offset, offset) / (width * width)));
            }
    return sample;
}

FLUMEN_INLINE double gaussian(double distance_squared, double width) {
    constexpr double volume = 5.568327996831708;  // π^(3/2)
    return std::exp(-distance_squared / (width * width)) / (volume * width * width * width);
}

/// The force on unit mass at an offset from the apex. `loads` are the turbine's own.
FLUMEN_INLINE Real3 spread_force(const LineTurbine& turbine, const Real3* directions, const PointLoad* loads,
                                 const Real3& offset) {
    const double distance_squared = inner(offset, offset), reach = kernel_reach * turbine.width;
    Real3 force{};
    const double nacelle_reach = kernel_reach * turbine.nacelle_width;
    if (turbine.nacelle_drag > 0 && distance_squared <= nacelle_reach * nacelle_reach)
        force = scaled(gaussian(distance_squared, turbine.nacelle_width),
                       loads[turbine.blade_count() * turbine.points].force);
    for (int blade = 0; blade < turbine.blade_count(); ++blade) {
        // Only the stretch of the blade within reach.
        const double along = inner(offset, directions[blade]), aside_squared = distance_squared - along * along;
        if (aside_squared > reach * reach) continue;
        const double half = std::sqrt(reach * reach - aside_squared), segment = turbine.segment();
        const double from_first = along - turbine.rotor.hub_radius - segment / 2;
        const int first = larger(0, static_cast<int>(std::ceil((from_first - half) / segment)));
        const int last = smaller(turbine.points - 1, static_cast<int>(std::floor((from_first + half) / segment)));
        if (first > last) continue;
        // From point to point the Gaussian changes by a ratio that itself falls by a fixed factor.
        const double per_square = 1 / (turbine.width * turbine.width), beyond = from_first - first * segment;
        const double fall = std::exp(-2 * segment * segment * per_square);
        double ratio = std::exp((2 * beyond - segment) * segment * per_square);
        double weight = gaussian(aside_squared + beyond * beyond, turbine.width);
        for (int n = first; n <= last; ++n, weight *= ratio, ratio *= fall)
            force = plus(force, scaled(weight, loads[blade * turbine.points + n].force));
    }
    return force;
}

}  // namespace flumen::les
