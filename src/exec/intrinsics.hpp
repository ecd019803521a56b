// Atomics and the few arithmetic operations that each back end does its own way.
#pragma once

#include <atomic>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "config/portable.hpp"

namespace flumen::exec {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// Doubles that are not negative order as their bits do.
FLUMEN_INLINE std::int64_t bits_of(double value) {
#ifdef __CUDA_ARCH__
    return __double_as_longlong(value);
#else
    return __builtin_bit_cast(std::int64_t, value);
#endif
}

FLUMEN_INLINE double power_of_two(int exponent) {
    const std::int64_t bits = std::int64_t{1023 + exponent} << 52;
#ifdef __CUDA_ARCH__
    return __longlong_as_double(bits);
#else
    return __builtin_bit_cast(double, bits);
#endif
}

/// 1/x to an ulp or so, for normal x. On the GPU it leaves out the branch that handles the others.
FLUMEN_INLINE double reciprocal(double x) {
#ifdef __CUDA_ARCH__
    double guess;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
    const double error = fma(-x, guess, 1.0);
    return fma(guess, fma(error, error, error), guess);  // third order, from 20 bits or more
#else
    return 1 / x;
#endif
}

/// sqrt(a/b), likewise, for a b > 0.
FLUMEN_INLINE double root_of_ratio(double a, double b) {
#ifdef __CUDA_ARCH__
    const double product = a * b;
    double guess;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(product));
    const double error = fma(-product * guess, guess, 1.0);
    const double root = a * guess;
    return fma(root * error, fma(error, 0.375, 0.5), root);
#else
    return std::sqrt(a / b);
#endif
}

/// Whether a and b are both above or both below zero. For a zero, either answer may come.
FLUMEN_INLINE bool same_sign(double a, double b) {
#ifdef __CUDA_ARCH__
    return (__double2hiint(a) ^ __double2hiint(b)) >= 0;
#else
    return (bits_of(a) ^ bits_of(b)) >= 0;
#endif
}

/// One wide store; `target` must be a multiple of 16 bytes.
FLUMEN_INLINE void store_pair(double* target, double first, double second) {
#ifdef __CUDA_ARCH__
    *reinterpret_cast<double2*>(target) = {first, second};
#else
    target[0] = first;
    target[1] = second;
#endif
}

#ifdef __CUDACC__

FLUMEN_KERNEL void atomic_add(std::int64_t* target, std::int64_t value) {
    atomicAdd(reinterpret_cast<unsigned long long*>(target), static_cast<unsigned long long>(value));
}
FLUMEN_KERNEL void atomic_or(std::uint32_t* target, std::uint32_t bits) { atomicOr(target, bits); }
/// Returns the value before.
FLUMEN_KERNEL int atomic_max(int* target, int value) { return atomicMax(target, value); }
/// For values that are not negative.
FLUMEN_KERNEL void atomic_max(double* target, double value) {
    atomicMax(reinterpret_cast<long long*>(target), static_cast<long long>(bits_of(value)));
}
/// Stores `value` if the target holds `expected`, and says whether it did.
FLUMEN_KERNEL bool atomic_replace(int* target, int expected, int value) {
    return atomicCAS(target, expected, value) == expected;
}
/// Reads what other threads may be changing.
FLUMEN_KERNEL int atomic_read(int* source) { return *static_cast<volatile int*>(source); }

// Over the 32 threads of a warp, all of which must call.
FLUMEN_KERNEL double warp_max(double value) {
    for (int lanes = 16; lanes > 0; lanes /= 2) value = larger(value, __shfl_xor_sync(~0U, value, lanes));
    return value;
}
FLUMEN_KERNEL double warp_sum(double value) {
    for (int lanes = 16; lanes > 0; lanes /= 2) value += __shfl_xor_sync(~0U, value, lanes);
    return value;
}

#else

inline void atomic_add(std::int64_t* target, std::int64_t value) {
    std::atomic_ref(*target).fetch_add(value, std::memory_order_relaxed);
}
inline void atomic_or(std::uint32_t* target, std::uint32_t bits) {
    std::atomic_ref(*target).fetch_or(bits, std::memory_order_relaxed);
}
template <class T>
T atomic_max(T* target, T value) {
    const std::atomic_ref shared(*target);
    T before = shared.load(std::memory_order_relaxed);
    while (before < value && !shared.compare_exchange_weak(before, value, std::memory_order_relaxed)) {
    }
    return before;
}
inline bool atomic_replace(int* target, int expected, int value) {
    return std::atomic_ref(*target).compare_exchange_strong(expected, value, std::memory_order_relaxed);
}
inline int atomic_read(int* source) { return std::atomic_ref(*source).load(std::memory_order_relaxed); }

#endif

}  // namespace flumen::exec
