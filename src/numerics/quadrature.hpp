// Integrals of smooth functions, on the host.
#pragma once

#include <cmath>

namespace flumen::numerics {

/// By Gauss's rule of three points on each of `pieces`.
template <class Function>
double integral(double from, double to, int pieces, const Function& function) {
    const double width = (to - from) / pieces;
    const double offset = 0.5 * std::sqrt(0.6) * width;
    double sum = 0;
    for (int n = 0; n < pieces; ++n) {
        const double middle = from + (n + 0.5) * width;
        sum += 5 * (function(middle - offset) + function(middle + offset)) + 8 * function(middle);
    }
    return sum * width / 18;
}

}  // namespace flumen::numerics
