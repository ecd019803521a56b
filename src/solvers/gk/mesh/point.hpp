// What is known of one point of a plane. x, y and z are R, Z and phi in a torus.
#pragma once

#include <cmath>

#include "config/portable.hpp"

namespace flumen::gk {

using Int2 = Vec<int, 2>;
using Int4 = Vec<int, 4>;
using Real4 = Vec<double, 4>;

namespace kind {
/// Only active points evolve. Ghosts lie beyond the limits in flux, targets behind the wall, images a period away
/// or in another radial block.
enum : int { active, ghost, target, image };
}  // namespace kind

/// The four neighbours of a point, in this order.
namespace side {
enum : int { left, right, below, above, count };
}

struct Place {
    double x = 0;
    double y = 0;
    double r = 0;  // from the axis
    double theta = 0;
    double psi = 0;
    double rho = 0;
    double inside = 0;  // 1 on closed surfaces
    double field = 0;
    double largest_field = 0;  // on its surface

    /// sqrt(psi), but mirrored in private flux, so that it rises away from the core everywhere.
    FLUMEN_INLINE static double rho_of(double psi, bool is_private) {
        return std::sqrt(larger(0.0, is_private ? 2 - psi : psi));
    }
    FLUMEN_INLINE bool is_private() const { return inside == 0 && psi < 1; }
};

/// The values of `place_variables()`, and then of a formula's own.
using Variables = Vec<double, 14>;
inline constexpr int rho_variable = 9;
inline constexpr int field_variable = 11;

FLUMEN_INLINE Variables variables_at(const Place& at, double z, double first = 0, double second = 0) {
    return {at.x, at.y, z, at.x, at.y, z, at.r, at.theta, at.psi, at.rho, at.inside, at.field, first, second};
}

/// Derivatives are along x, y and the field. That basis is not orthogonal: `curl` holds the factors on them.
struct Metric {
    double field = 0;
    double twist = 0;  // b . curl b
    double bx = 0;
    double by = 0;
    double bracket = 0;  // b . (grad x times grad y)
    Real3 curl{};        // of b
    Real3 field_slope{};
    double radius = 1;  // R in a torus
};

/// Where a point's field line meets the planes -2, -1, 1 and 2.
struct Landings {
    Real4 x;  // in cells, from the second point of a row
    Real4 y;  // from the second row
    Real4 length;
};

/// For each of those planes, the first of four points in each of four rows.
using LandingRows = Vec<Int4, 4>;

inline constexpr int plane_stencil_size = 12;

/// The ring of eight, anticlockwise from the right, and then the four points that lie two away, likewise.
FLUMEN_INLINE Vec<int, plane_stencil_size> plane_stencil(int point, const Int4& rows) {
    return {point + 1, rows[2] + 1, rows[2],   rows[2] - 1, point - 1, rows[1] - 1,
            rows[1],   rows[1] + 1, point + 2, rows[3],     point - 2, rows[0]};
}

/// A bit for each point of a point's stencils that does not evolve.
struct Outlets {
    int in_plane = 0;
    Int4 at_landings{};

    FLUMEN_INLINE bool any() const {
        return (in_plane | at_landings[0] | at_landings[1] | at_landings[2] | at_landings[3]) != 0;
    }
};

FLUMEN_INLINE constexpr int plane_offset(int landing) { return landing < 2 ? landing - 2 : landing - 1; }

}  // namespace flumen::gk
