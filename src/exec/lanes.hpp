// A CPU's vectors, for the loops that a compiler does not vectorise well by itself. One lane is a plain double, so the
// same code serves a thread of a GPU. Comparisons give a mask, which `?:`, `!`, `&&` and `||` take lane by lane.
#pragma once

#include <utility>

#include "exec/intrinsics.hpp"

namespace flumen::exec {

#if defined(FLUMEN_CUDA)
inline constexpr int most_lanes = 1;
#elif defined(__AVX512F__)
inline constexpr int most_lanes = 8;
#else
inline constexpr int most_lanes = 4;
#endif

template <int count>
struct Lanes;

template <>
struct Lanes<1> {
    using Doubles = double;
    using Mask = bool;

    FLUMEN_INLINE static double spread(double value) { return value; }
    FLUMEN_INLINE static double get(double values, int) { return values; }
    FLUMEN_INLINE static void set(double& values, int, double value) { values = value; }
    FLUMEN_INLINE static double load(const double* from) { return *from; }
    FLUMEN_INLINE static void store(double* to, double values) { *to = values; }
    FLUMEN_INLINE static Vec<double, 2> load_pairs(const double* from) {
        struct alignas(16) Pair {
            double first, second;
        };
        const Pair pair = *reinterpret_cast<const Pair*>(from);
        return {pair.first, pair.second};
    }
    FLUMEN_INLINE static void store_pairs(double* to, double first, double second) { store_pair(to, first, second); }
    FLUMEN_INLINE static double neighbors(double values, int) { return values; }
    template <class Function>
    FLUMEN_INLINE static double map(double values, const Function& function) {
        return function(values);
    }
    FLUMEN_INLINE static double reciprocal(double values) { return exec::reciprocal(values); }
    FLUMEN_INLINE static double sum(double values) { return values; }
    FLUMEN_INLINE static bool all(bool mask) { return mask; }
};

#ifndef FLUMEN_CUDA

namespace detail {
/// Apart from `Lanes`, within which GCC would take the type for a double.
template <int count>
struct VectorOf {
    using Doubles [[gnu::vector_size(count * sizeof(double))]] = double;
};
}  // namespace detail

template <int count>
struct Lanes {
    using Doubles = detail::VectorOf<count>::Doubles;
    using Mask = decltype(Doubles{} < Doubles{});

    FLUMEN_INLINE static Doubles spread(double value) { return value - Doubles{}; }
    FLUMEN_INLINE static double get(const Doubles& values, int lane) { return values[lane]; }
    FLUMEN_INLINE static void set(Doubles& values, int lane, double value) { values[lane] = value; }

    FLUMEN_INLINE static Doubles load(const double* from) { return *reinterpret_cast<const Unaligned*>(from); }
    FLUMEN_INLINE static Doubles load(const float* from) {
        return [&]<int... n>(std::integer_sequence<int, n...>) { return Doubles{from[n]...}; }(Each{});
    }
    FLUMEN_INLINE static void store(double* to, Doubles values) { *reinterpret_cast<Unaligned*>(to) = values; }

    /// Lane n gets lane `pick(n)` of `a` and `b` laid end to end.
    template <class Pick>
    FLUMEN_INLINE static Doubles shuffle(Doubles a, Doubles b, Pick) {
        return [&]<int... n>(std::integer_sequence<int, n...>) {
            return __builtin_shufflevector(a, b, Pick{}(n)...);
        }(Each{});
    }

    /// The even and the odd values of a run of pairs, which starts at a multiple of 16 bytes.
    FLUMEN_INLINE static auto load_pairs(const double* from) {
        const Doubles a = load(from), b = load(from + count);
        return Vec<Doubles, 2>{shuffle(a, b, [](int n) { return 2 * n; }),
                               shuffle(a, b, [](int n) { return 2 * n + 1; })};
    }
    FLUMEN_INLINE static void store_pairs(double* to, Doubles even, Doubles odd) {
        store(to, shuffle(even, odd, [](int n) { return n % 2 * count + n / 2; }));
        store(to + count, shuffle(even, odd, [](int n) { return n % 2 * count + (count + n) / 2; }));
    }

    /// Each lane gets the one before it, at `side` 0, or after it. The lane that has none keeps its own.
    FLUMEN_INLINE static Doubles neighbors(Doubles values, int side) {
        return side == 0 ? shuffle(values, values, [](int n) { return larger(n - 1, 0); })
                         : shuffle(values, values, [](int n) { return smaller(n + 1, count - 1); });
    }

    template <class Function>
    FLUMEN_INLINE static Doubles map(Doubles values, const Function& function) {
        for (int lane = 0; lane < count; ++lane) values[lane] = function(values[lane]);
        return values;
    }
    FLUMEN_INLINE static Doubles reciprocal(Doubles values) { return 1 / values; }

    FLUMEN_INLINE static double sum(Doubles values) {
        double total = 0;
        for (int lane = 0; lane < count; ++lane) total += values[lane];
        return total;
    }
    FLUMEN_INLINE static bool all(Mask mask) {
        auto both = mask[0];
        for (int lane = 1; lane < count; ++lane) both &= mask[lane];
        return both != 0;
    }

private:
    using Unaligned [[gnu::vector_size(count * sizeof(double)), gnu::aligned(sizeof(double))]] = double;
    using Each = std::make_integer_sequence<int, count>;
};

#endif

}  // namespace flumen::exec
