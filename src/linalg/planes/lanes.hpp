// A CPU's vectors, for the few loops that a compiler does not vectorise well by itself.
#pragma once

#include <utility>

#include "config/portable.hpp"

namespace flumen::linalg {

#ifdef __AVX512F__
inline constexpr int most_lanes = 8;
#else
inline constexpr int most_lanes = 4;
#endif

template <int count>
struct Lanes {
    using Doubles [[gnu::vector_size(count * sizeof(double))]] = double;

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

private:
    using Unaligned [[gnu::vector_size(count * sizeof(double)), gnu::aligned(sizeof(double))]] = double;
    using Each = std::make_integer_sequence<int, count>;
};

}  // namespace flumen::linalg
