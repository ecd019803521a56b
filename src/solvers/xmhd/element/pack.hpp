// The unit of arithmetic at points: one point a thread on the GPU, one vector register of points on the CPU.
#pragma once

#include <cmath>

#include "config/portable.hpp"

namespace flumen::xmhd {

#if defined(FLUMEN_CUDA)
inline constexpr int lanes = 1;
#elif defined(__AVX512F__)
inline constexpr int lanes = 8;
#else
inline constexpr int lanes = 4;
#endif

/// Rounds up to whole packs, and to the four doubles that a GPU's memory and tensor cores take at once.
constexpr int padded(int count) {
    const int unit = lanes > 4 ? lanes : 4;
    return (count + unit - 1) / unit * unit;
}

#ifdef FLUMEN_CUDA

using Pack = double;
FLUMEN_INLINE Pack spread(double value) { return value; }
FLUMEN_INLINE Pack load(const double* from) { return *from; }
FLUMEN_INLINE void store(double* to, Pack value) { *to = value; }
FLUMEN_INLINE double sum_of(Pack value) { return value; }
FLUMEN_INLINE Pack root(Pack value) { return std::sqrt(value); }
FLUMEN_INLINE Pack exp_of(Pack value) { return std::exp(value); }
FLUMEN_INLINE Pack log_of(Pack value) { return std::log(value); }

#else

using Pack [[gnu::vector_size(8 * lanes)]] = double;
FLUMEN_INLINE Pack spread(double value) { return value - Pack{}; }
FLUMEN_INLINE Pack load(const double* from) {
    Pack value;
    __builtin_memcpy(&value, from, sizeof value);
    return value;
}
FLUMEN_INLINE void store(double* to, Pack value) {
    using Unaligned [[gnu::aligned(8)]] = Pack;
    *reinterpret_cast<Unaligned*>(to) = value;
}
FLUMEN_INLINE double sum_of(Pack value) {
    double sum = 0;
    for (int lane = 0; lane < lanes; ++lane) sum += value[lane];
    return sum;
}
FLUMEN_INLINE Pack root(Pack value) {
    for (int lane = 0; lane < lanes; ++lane) value[lane] = std::sqrt(value[lane]);
    return value;
}
inline Pack exp_of(Pack value) {
    for (int lane = 0; lane < lanes; ++lane) value[lane] = std::exp(value[lane]);
    return value;
}
inline Pack log_of(Pack value) {
    for (int lane = 0; lane < lanes; ++lane) value[lane] = std::log(value[lane]);
    return value;
}

#endif

FLUMEN_INLINE Pack inverse(Pack value) { return 1.0 / value; }

}  // namespace flumen::xmhd
