// Vorticity and strain, as combinations of the velocity's planes.
#pragma once

#include <cmath>

#include "solvers/les/flow.hpp"

namespace flumen::les {

// The first two on an inner face, the third at a centre.
inline Combination vorticity_x(const Flow& flow, int k) {
    return ddy(at(flow.w, k)) - slope_at_face(flow.grid, flow.v, k);
}
inline Combination vorticity_y(const Flow& flow, int k) {
    return slope_at_face(flow.grid, flow.u, k) - ddx(at(flow.w, k));
}
inline Combination vorticity_z(const Flow& flow, int k) { return ddx(at(flow.v, k)) - ddy(at(flow.u, k)); }

/// u, v and w on face k. An end plane takes the adjacent cell's u and v.
inline std::array<Combination, 3> face_velocity(const Flow& flow, int k) {
    if (flow.grid.inner_faces().holds(k)) return {mean_at_face(flow.u, k), mean_at_face(flow.v, k), at(flow.w, k)};
    const End& end = k == 0 ? flow.bottom : flow.top;
    const int cell = end.cell(flow.grid);
    return {at(flow.u, cell), at(flow.v, cell), end.is_wall() ? 0.5 * mean_at_centre(flow.w, cell) : Combination{}};
}

/// S on face k. Beside a wall the end plane stands at the adjacent centre, and lacks here the wall's ∂u/∂z.
inline std::array<Combination, 6> strain(const Flow& flow, int k) {
    const Grid& grid = flow.grid;
    const auto [u, v, unused] = face_velocity(flow, k);
    std::array<Combination, 6> s{ddx(u), ddy(v), {}, 0.5 * (ddy(u) + ddx(v))};
    if (grid.inner_faces().holds(k)) {
        s[zz] = 0.5 * (slope_at_centre(grid, flow.w, k - 1) + slope_at_centre(grid, flow.w, k));
        s[xz] = 0.5 * (slope_at_face(grid, flow.u, k) + ddx(at(flow.w, k)));
        s[yz] = 0.5 * (slope_at_face(grid, flow.v, k) + ddy(at(flow.w, k)));
    } else if (const End& end = k == 0 ? flow.bottom : flow.top; end.is_wall()) {
        s[zz] = slope_at_centre(grid, flow.w, end.cell(grid));
        s[xz] = 0.5 * ddx(mean_at_centre(flow.w, end.cell(grid)));
        s[yz] = 0.5 * ddy(mean_at_centre(flow.w, end.cell(grid)));
    } else {
        s[zz] = 0.5 * slope_at_centre(grid, flow.w, end.cell(grid));
    }
    return s;
}

/// A:B, of symmetric tensors.
FLUMEN_INLINE double contraction(const double* a, const double* b) {
    return a[xx] * b[xx] + a[yy] * b[yy] + a[zz] * b[zz] + 2 * (a[xy] * b[xy] + a[xz] * b[xz] + a[yz] * b[yz]);
}

/// The tensor uu.
FLUMEN_INLINE void outer_square(const double* u, double* uu) {
    uu[xx] = u[0] * u[0];
    uu[yy] = u[1] * u[1];
    uu[zz] = u[2] * u[2];
    uu[xy] = u[0] * u[1];
    uu[xz] = u[0] * u[2];
    uu[yz] = u[1] * u[2];
}

/// |S|
FLUMEN_INLINE double magnitude(const double* s) { return std::sqrt(2 * contraction(s, s)); }

}  // namespace flumen::les
