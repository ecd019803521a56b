// Fourier transforms of a few values in registers: v[k] becomes the sum of v[n] exp(2 pi i n k / N).
#pragma once

#include <numbers>
#include <numeric>
#include <utility>

#include "config/complex.hpp"

namespace flumen::linalg {

/// exp(2 pi i k / n), by its series, for use while compiling.
FLUMEN_INLINE constexpr Complex root_of_unity(int k, int n) {
    const int quarters = (8 * k + n) / (2 * n);
    const Complex angle{0, std::numbers::pi * (4 * k - quarters * n) / (2 * n)};
    Complex sum{1, 0};
    for (int order = 20; order > 0; --order) sum = Complex{1, 0} + (1.0 / order) * (angle * sum);
    for (int turn = 0; turn < quarters; ++turn) sum = times_i(sum);
    return sum;
}

template <int k, int n, class C>
FLUMEN_INLINE C turned(const C& value) {
    constexpr Complex root = root_of_unity(k, n);
    if constexpr (k == 0)
        return value;
    else if constexpr (4 * k == n)
        return times_i(value);
    else
        return Complex{root.re, root.im} * value;
}

template <class C>
FLUMEN_INLINE void butterfly(C (&v)[2]) {
    const C difference = v[0] - v[1];
    v[0] = v[0] + v[1];
    v[1] = difference;
}

template <class C>
FLUMEN_INLINE void butterfly(C (&v)[3]) {
    constexpr double sine = root_of_unity(1, 3).im;
    const C sum = v[1] + v[2];
    const C middle = v[0] - 0.5 * sum;
    const C turn = times_i(v[1] - v[2]);
    v[0] = v[0] + sum;
    v[1] = middle + sine * turn;
    v[2] = middle - sine * turn;
}

template <class C>
FLUMEN_INLINE void butterfly(C (&v)[5]) {
    constexpr double cos1 = root_of_unity(1, 5).re, sin1 = root_of_unity(1, 5).im;
    constexpr double cos2 = root_of_unity(2, 5).re, sin2 = root_of_unity(2, 5).im;
    const C sum1 = v[1] + v[4], sum2 = v[2] + v[3];
    const C turn1 = times_i(v[1] - v[4]), turn2 = times_i(v[2] - v[3]);
    const C even1 = v[0] + cos1 * sum1 + cos2 * sum2, odd1 = sin1 * turn1 + sin2 * turn2;
    const C even2 = v[0] + cos2 * sum1 + cos1 * sum2, odd2 = sin2 * turn1 - sin1 * turn2;
    v[0] = v[0] + sum1 + sum2;
    v[1] = even1 + odd1;
    v[4] = even1 - odd1;
    v[2] = even2 + odd2;
    v[3] = even2 - odd2;
}

template <int A, int B, class C, int... n>
FLUMEN_INLINE void turn_each(C (&parts)[A][B], std::integer_sequence<int, n...>) {
    ((parts[n / B][n % B] = turned<(n / B) * (n % B), A * B>(parts[n / B][n % B])), ...);
}

/// N = A B: A transforms of length B, then B of length A. Coprime factors need no turns between (Good 1958).
template <class C, int N>
    requires(N == 4 || N > 5)
FLUMEN_INLINE void butterfly(C (&v)[N]) {
    constexpr int a_count = N % 3 == 0 ? 3 : (N == 16 ? 4 : 2);
    constexpr int b_count = N / a_count;
    constexpr bool coprime = std::gcd(a_count, b_count) == 1;
    C parts[a_count][b_count];
    FLUMEN_UNROLL
    for (int a = 0; a < a_count; ++a) {
        FLUMEN_UNROLL
        for (int b = 0; b < b_count; ++b) parts[a][b] = v[((coprime ? b_count : 1) * a + a_count * b) % N];
        butterfly(parts[a]);
    }
    if constexpr (!coprime) turn_each(parts, std::make_integer_sequence<int, N>());
    FLUMEN_UNROLL
    for (int b = 0; b < b_count; ++b) {
        C column[a_count];
        FLUMEN_UNROLL
        for (int a = 0; a < a_count; ++a) column[a] = parts[a][b];
        butterfly(column);
        FLUMEN_UNROLL
        for (int a = 0; a < a_count; ++a) v[b + b_count * a] = column[coprime ? (b + b_count * a) % a_count : a];
    }
}

}  // namespace flumen::linalg
