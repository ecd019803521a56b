// exp and log to a few ulps, for loops that a CPU should vectorise: a call of the C library would keep them scalar.
#pragma once

#include <numbers>

#include "exec/intrinsics.hpp"

namespace flumen::exec {

/// Adding this rounds a double to a whole number, which then stands in its lowest bits.
inline constexpr double rounder = 0x1.8p52;

/// For |x| < 700.
FLUMEN_INLINE double exponential(double x) {
#ifdef __CUDACC__
    return std::exp(x);
#else
    const double shifted = x * std::numbers::log2e + rounder;
    const double doublings = shifted - rounder;
    const double rest = (x - doublings * 0x1.62e42feep-1) - doublings * 0x1.a39ef35793c76p-33;  // ln 2, in two parts
    double sum = 0;
    FLUMEN_UNROLL
    for (int n = 12, factorial = 479001600; n >= 0; factorial /= larger(n--, 1)) sum = 1.0 / factorial + sum * rest;
    return sum * __builtin_bit_cast(double, (static_cast<std::uint64_t>(bits_of(shifted)) + 1023) << 52);
#endif
}

/// For positive, normal x.
FLUMEN_INLINE double logarithm(double x) {
#ifdef __CUDACC__
    return std::log(x);
#else
    const std::uint64_t exponent = static_cast<std::uint64_t>(bits_of(x * std::numbers::sqrt2)) >> 52;
    const double doublings = __builtin_bit_cast(double, exponent + bits_of(rounder)) - (rounder + 1023);
    const double power = __builtin_bit_cast(double, exponent << 52);
    const double ratio = (x - power) / (x + power);
    double sum = 0;
    FLUMEN_UNROLL
    for (int n = 19; n > 0; n -= 2) sum = 2.0 / n + sum * (ratio * ratio);
    return doublings * std::numbers::ln2 + sum * ratio;
#endif
}

}  // namespace flumen::exec
