#pragma once

#include "config/complex.hpp"
#include "solvers/les/mesh/grid.hpp"

namespace flumen::les {

struct Mode {
    int index;
    bool is_mean;
    bool is_resolved;  // not in the Nyquist column, where every derivative is zero
    double kx, ky;

    FLUMEN_INLINE Complex ddx(const Complex& value) const { return kx * times_i(value); }
    FLUMEN_INLINE Complex ddy(const Complex& value) const { return ky * times_i(value); }
};

FLUMEN_INLINE Mode mode_at(const Grid& grid, int row, int column) {
    const bool resolved = column < grid.nx / 2;
    const int index = row * grid.width() + column;
    const double ky = grid.signed_row(row) * grid.ky_step;
    return {index, index == 0, resolved, resolved ? column * grid.kx_step : 0, resolved ? ky : 0};
}

}  // namespace flumen::les
