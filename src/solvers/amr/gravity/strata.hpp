// Fixed gravity and its hydrostatic background, as kernels see them: tables over the height or the radius.
#pragma once

#include <cmath>
#include <cstdint>

#include "solvers/amr/mesh/geometry.hpp"

namespace flumen::amr {

/// Means over a cell. Without a background, all but the potential are zero.
struct Stratum {
    double density;
    double pressure;
    double potential;
    double excess;  // of pressure/density over the mean temperature, which conduction must not see
};

/// Where a cell beyond the edge of the domain takes its stratum from. It matches what the boundary does to the gas.
enum class Fold : std::uint8_t { none, mirror, nearest, wrap };

struct Strata {
    struct Entry {
        Stratum centre;
        Stratum slope;  // over the entry's width
    };

    const Entry* table = nullptr;  // level by level; null without gravity
    int entries = 0;               // of level 0; each level has twice as many,
    int last_level = 0;            // up to this one, which serves the finer ones too
    double start = 0;
    double inverse_width = 0;
    bool is_radial = false;
    Real3 vector{};  // the centre, or the direction in which the height grows
    double point_mass = 0;
    double softening_squared = 0;
    Vec<Fold, face_count> folds{};

    FLUMEN_INLINE bool exist() const { return table != nullptr; }

    /// `cell` is counted from the domain's first, in cells of `level`.
    FLUMEN_INLINE Stratum at(const Geometry& geometry, int level, const Int3& cell) const {
        double height = 0;
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (axis == geometry.dimensions || (!is_radial && vector[axis] == 0)) continue;
            const int inside = fold(axis, cell[axis], geometry.roots[axis] << (geometry.block_shift + level));
            const double x = geometry.lower[axis] + (inside + 0.5) * geometry.spacing(level, axis);
            height += is_radial ? (x - vector[axis]) * (x - vector[axis]) : x * vector[axis];
        }
        const int used = smaller(level, last_level);
        const double place = ((is_radial ? std::sqrt(height) : height) - start) * inverse_width * (1 << used);
        const int number = larger(0, smaller(static_cast<int>(place), (entries << used) - 1));
        const auto [centre, slope] = table[(entries << used) - entries + number];
        const double offset = place - number - 0.5;
        const double well = point_mass != 0 ? point_mass / std::sqrt(height + softening_squared) : 0;
        return {centre.density + offset * slope.density, centre.pressure + offset * slope.pressure,
                centre.potential + offset * slope.potential - well, centre.excess + offset * slope.excess};
    }

    FLUMEN_INLINE Stratum at(const Geometry& geometry, const BlockKey& key, const Int3& cell) const {
        return at(geometry, key.level, geometry.in_domain(key, cell));
    }

private:
    FLUMEN_INLINE int fold(int axis, int cell, int extent) const {
        if (cell >= 0 && cell < extent) return cell;
        switch (cell < 0 ? folds[2 * axis] : folds[2 * axis + 1]) {
            case Fold::mirror: return (cell < 0 ? 0 : extent) - 1 - (cell < 0 ? cell : cell - extent);
            case Fold::nearest: return cell < 0 ? 0 : extent - 1;
            case Fold::wrap: return cell < 0 ? cell + extent : cell - extent;
            default: return cell;
        }
    }
};

}  // namespace flumen::amr
