// Tables whose points are evenly spaced in the logarithm.
#pragma once

#include <cmath>

#include "exec/elementary.hpp"

namespace flumen::atomic {

struct Position {
    int index;
    double weight;

    FLUMEN_INLINE double mix(double below, double above) const { return below + weight * (above - below); }
};

/// Clamped to the table. A NaN gets the first place.
FLUMEN_INLINE Position locate(double value, double least, double most, int points) {
    const double at =
        exec::logarithm(smaller(larger(value, least), most) * (1 / least)) * ((points - 1) / std::log(most / least));
    const int index = smaller(static_cast<int>(at), points - 2);
    return {index, at - index};
}

inline double spaced(double least, double most, int index, int points) {
    return least * std::pow(most / least, index / (points - 1.0));
}

}  // namespace flumen::atomic
