// Marks for code that both back ends compile.
#pragma once

// FLUMEN_INLINE: a function of values, for host and device.
// FLUMEN_OUT_OF_LINE: likewise, but too long to inline.
// FLUMEN_KERNEL: a function that only kernels call.
// FLUMEN_DEVICE: marks a lambda as the body of a kernel, as in [=] FLUMEN_DEVICE(int i) { ... }.
// FLUMEN_VECTOR_LOOP: the passes of the next loop are independent.
#ifdef __CUDACC__
#define FLUMEN_INLINE __host__ __device__ __forceinline__
#define FLUMEN_OUT_OF_LINE __host__ __device__ __noinline__
#define FLUMEN_KERNEL __device__ __forceinline__
#define FLUMEN_DEVICE __device__
#define FLUMEN_UNROLL _Pragma("unroll")
#define FLUMEN_VECTOR_LOOP
#else
#define FLUMEN_INLINE [[gnu::always_inline]] inline
#define FLUMEN_OUT_OF_LINE [[gnu::noinline]]
#define FLUMEN_KERNEL [[gnu::always_inline]] inline
#define FLUMEN_DEVICE
#define FLUMEN_UNROLL _Pragma("GCC unroll 32")
#ifdef __clang__
#define FLUMEN_VECTOR_LOOP _Pragma("clang loop vectorize(assume_safety)")
#else
#define FLUMEN_VECTOR_LOOP _Pragma("GCC ivdep")
#endif
#endif

namespace flumen {

/// A fixed-size array that kernels can use.
template <class T, int N>
struct Vec {
    T items[N];
    FLUMEN_INLINE constexpr T& operator[](int i) { return items[i]; }
    FLUMEN_INLINE constexpr const T& operator[](int i) const { return items[i]; }
};

using Int3 = Vec<int, 3>;
using Real3 = Vec<double, 3>;

// One compare and select each, which vectorises; fmin and fmax do not.
template <class T>
FLUMEN_INLINE constexpr T smaller(T a, T b) {
    return a < b ? a : b;
}

template <class T>
FLUMEN_INLINE constexpr T larger(T a, T b) {
    return a > b ? a : b;
}

}  // namespace flumen
