// The unit of arithmetic at points: one point a thread on the GPU, one vector register of points on the CPU.
#pragma once

#include <cmath>

#include "exec/lanes.hpp"

namespace flumen::xmhd {

inline constexpr int lanes = exec::most_lanes;

/// Rounds up to whole packs, and to the four doubles that a GPU's memory and tensor cores take at once.
constexpr int padded(int count) {
    const int unit = lanes > 4 ? lanes : 4;
    return (count + unit - 1) / unit * unit;
}

using Packs = exec::Lanes<lanes>;
using Pack = Packs::Doubles;

FLUMEN_INLINE Pack spread(double value) { return Packs::spread(value); }
FLUMEN_INLINE Pack load(const double* from) { return Packs::load(from); }
FLUMEN_INLINE void store(double* to, Pack value) { Packs::store(to, value); }
FLUMEN_INLINE double sum_of(Pack value) { return Packs::sum(value); }
FLUMEN_INLINE Pack root(Pack value) {
    return Packs::map(value, [](double x) { return std::sqrt(x); });
}
FLUMEN_INLINE Pack exp_of(Pack value) {
    return Packs::map(value, [](double x) { return std::exp(x); });
}
FLUMEN_INLINE Pack log_of(Pack value) {
    return Packs::map(value, [](double x) { return std::log(x); });
}
FLUMEN_INLINE Pack inverse(Pack value) { return 1.0 / value; }

}  // namespace flumen::xmhd
