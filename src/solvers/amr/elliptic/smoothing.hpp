// Jacobi passes whose weights make a Chebyshev polynomial, which damps all that a coarser grid cannot show.
#pragma once

#include <cmath>
#include <numbers>

namespace flumen::amr {

/// Even, so that the result ends in the array in which it began.
inline constexpr int smoothing_passes = 4;

inline double smoothing_weight(int pass, int dimensions) {
    // The eigenvalues, over the diagonal, of such modes. Reaching a little below 1/dimensions speeds the cycle up.
    const double least = 0.75 / dimensions;
    const double most = 2;
    return 2 / (most + least + (most - least) * std::cos(std::numbers::pi * (pass + 0.5) / smoothing_passes));
}

}  // namespace flumen::amr
