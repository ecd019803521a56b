// Roots of a polynomial of degree five at most, whose coefficients run from the constant up.
#pragma once

#include <cmath>

#include "config/portable.hpp"

namespace flumen::les {

using Quintic = Vec<double, 6>;

FLUMEN_INLINE double value_of(const Quintic& p, double x) {
    double sum = 0;
    for (int power = 5; power >= 0; --power) sum = p[power] + x * sum;
    return sum;
}

FLUMEN_INLINE Quintic derivative_of(const Quintic& p) { return {p[1], 2 * p[2], 3 * p[3], 4 * p[4], 5 * p[5], 0}; }

/// The largest root in (0, limit), or `otherwise`. Each derivative's roots fence those of the one before it.
FLUMEN_INLINE double largest_positive_root(const Quintic& p, double limit, double otherwise) {
    double roots[6] = {};
    int count = 0;
    for (int order = 4; order >= 0; --order) {
        Quintic q = p;
        for (int n = 0; n < order; ++n) q = derivative_of(q);
        roots[count] = limit;
        int found = 0;
        double start = 0;
        for (int fence = 0; fence <= count; ++fence) {
            double low = start, high = start = roots[fence];
            const double first = value_of(q, low), last = value_of(q, high);
            if (first == 0 || last == 0 || (first > 0) == (last > 0)) continue;
            for (int halving = 0; halving < 64; ++halving) {
                const double middle = (low + high) / 2;
                ((value_of(q, middle) > 0) == (first > 0) ? low : high) = middle;
            }
            roots[found++] = high;
        }
        count = found;
    }
    return count > 0 ? roots[count - 1] : otherwise;
}

/// LESGO's search, which can wander or end on a negative root.
FLUMEN_INLINE double root_by_newton(const Quintic& p) {
    double x = 7.5;
    for (int tries = 0; tries < 100; ++tries) {
        const double change = value_of(p, x) / value_of(derivative_of(p), x);
        x -= change;
        if (std::fabs(change) < 1e-3) return x;
    }
    return 1;
}

}  // namespace flumen::les
