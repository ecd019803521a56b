// Where a condition ends, on the host.
#pragma once

#include <cmath>

namespace flumen::numerics {

/// The last place after `from` at which `holds` is true, if it is so there and false at `from + reach`. The result
/// falls short by at most `reach` over 2^`halvings`.
template <class Test>
double bisect(double from, double reach, int halvings, const Test& holds) {
    for (int n = 1; n <= halvings; ++n)
        if (const double next = from + std::ldexp(reach, -n); holds(next)) from = next;
    return from;
}

}  // namespace flumen::numerics
