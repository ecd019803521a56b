// Values at a face, from the cells in a line through it.
#pragma once

#include "solvers/edge/plasma/stage.hpp"

namespace flumen::edge {

/// Differences well below 1% of `scale` count as smooth.
FLUMEN_INLINE double smooth_square(double scale) { return 1e-4 * scale * scale + 1e-60; }

/// The step from a cell's value to its face's, from the differences `behind` and `ahead` of it: WENO3, with the weights
/// of Yamaleev and Carpenter (2009).
FLUMEN_INLINE double weno3_step(double behind, double ahead, double scale) {
    const double rough_behind = behind * behind + smooth_square(scale);
    const double rough_ahead = ahead * ahead + smooth_square(scale);
    const double bend = (ahead - behind) * (ahead - behind);
    const double weight_behind = (rough_behind + bend) * rough_ahead;
    const double weight_ahead = 2 * (rough_ahead + bend) * rough_behind;
    return 0.5 * (weight_behind * behind + weight_ahead * ahead) * exec::reciprocal(weight_behind + weight_ahead);
}

/// The same from four differences, of which the face has the third: WENO5, with the weights of Borges et al. (2008).
FLUMEN_INLINE double weno5_step(double a, double b, double c, double d, double scale) {
    const auto roughness = [&](double bend, double slope) {
        return 13.0 / 12 * bend * bend + 0.25 * slope * slope + smooth_square(scale);
    };
    const double rough[3] = {roughness(b - a, 3 * b - a), roughness(c - b, b + c), roughness(d - c, 3 * c - d)};
    const double contrast = std::abs(rough[0] - rough[2]);
    const double weights[3] = {(rough[0] + contrast) * rough[1] * rough[2],
                               6 * (rough[1] + contrast) * rough[0] * rough[2],
                               3 * (rough[2] + contrast) * rough[0] * rough[1]};
    return (weights[0] * (5 * b - 2 * a) + weights[1] * (b + 2 * c) + weights[2] * (4 * c - d)) *
           exec::reciprocal(6 * (weights[0] + weights[1] + weights[2]));
}

template <int order>
struct Line {
    static constexpr int reach = (order + 1) / 2;

    int places[2][reach];  // on either side, from the face on
    Vec<double, 2> extends{};
    Vec<double, 2> is_whole{1, 1};

    FLUMEN_INLINE Line(const GridView& grid, const Face& face, int k) : extends(face.extends), is_whole(face.is_whole) {
        FLUMEN_UNROLL
        for (int n = 0; n < 2; ++n) {
            places[n][0] = grid.at(face.cells[n], k);
            places[n][1] = grid.at(face.far[n], k);
            if constexpr (order == 5) places[n][2] = grid.at(face.farthest[n], k);
        }
    }

    /// Through the face after plane `k`.
    FLUMEN_INLINE Line(const GridView& grid, int cell, int k) {
        FLUMEN_UNROLL
        for (int m = 0, behind = k, ahead = grid.after(k); m < reach; ++m) {
            places[0][m] = grid.at(cell, behind);
            places[1][m] = grid.at(cell, ahead);
            behind = grid.before(behind);
            ahead = grid.after(ahead);
        }
    }

    /// From the cell on side `n` to the face. Where the wall cuts the line short, the order is 3.
    FLUMEN_INLINE double step(Values x, int n, double scale) const {
        const double ahead = x(places[1 - n][0]) - x(places[n][0]);
        const double behind = x(places[n][0]) - x(places[n][1]) + extends[n] * ahead;
        const double third = weno3_step(behind, ahead, scale);
        if constexpr (order == 5) {
            const double fifth = weno5_step(x(places[n][1]) - x(places[n][2]), behind, ahead,
                                            x(places[1 - n][1]) - x(places[1 - n][0]), scale);
            return third + is_whole[n] * (fifth - third);
        } else {
            return third;
        }
    }
};

}  // namespace flumen::edge
