// Fourier transforms inside a kernel (Cooley and Tukey 1965). A GPU block shares the butterflies of several lines;
// a CPU thread takes one line of vectors. Include this only in files that CMake lists under KERNELS.
#pragma once

#include "linalg/fft/butterflies.hpp"
#include "linalg/fft/line_plan.hpp"

namespace flumen::linalg {

/// Neither divides by the length.
enum class Toward : bool { modes, values };

namespace detail {

/// The powers of a root of unity. A GPU multiplies them up, which is cheaper there than loading them.
template <int radix>
struct Turns {
    Complex powers[radix];

    FLUMEN_INLINE Turns(const Complex* roots, int index) {
        FLUMEN_UNROLL
        for (int r = 1; r < radix; ++r)
            powers[r] = exec::on_gpu && r > 1 ? powers[r / 2] * powers[r - r / 2] : roots[r * index];
    }
};

/// The way to the modes is the transpose of the way back, so it reads each butterfly backward and turns last.
template <Toward way, int radix, bool turns, class C>
FLUMEN_INLINE void join(C* first, int stride, const Turns<radix>& turn) {
    C v[radix];
    v[0] = first[0];
    FLUMEN_UNROLL
    for (int r = 1; r < radix; ++r) {
        if constexpr (way == Toward::modes)
            v[radix - r] = first[r * stride];
        else
            v[r] = turns ? turn.powers[r] * first[r * stride] : first[r * stride];
    }
    butterfly(v);
    first[0] = v[0];
    FLUMEN_UNROLL
    for (int r = 1; r < radix; ++r)
        first[r * stride] = turns && way == Toward::modes ? conjugate(turn.powers[r]) * v[r] : v[r];
}

/// For a prime radix from 7 on: a plain sum, in which the terms r and radix - r share a cosine and a sine.
template <Toward way, class C>
FLUMEN_OUT_OF_LINE void join_slowly(C* first, int stride, int radix, const Complex* roots, int length, int index) {
    const auto load = [&](int r) {
        return way == Toward::values ? roots[r * index] * first[r * stride] : first[r * stride];
    };
    const auto store = [&](int k, const C& value) {
        first[k * stride] = way == Toward::modes ? conjugate(roots[k * index]) * value : value;
    };
    const int half = radix / 2;
    C sums[LinePlan::largest_prime / 2];
    C turns[LinePlan::largest_prime / 2];
    const C zeroth = first[0];
    C total = zeroth;
    for (int r = 1; r <= half; ++r) {
        const C low = load(r);
        const C high = load(radix - r);
        sums[r - 1] = low + high;
        turns[r - 1] = times_i(way == Toward::values ? low - high : high - low);
        total = total + sums[r - 1];
    }
    first[0] = total;
    for (int k = 1; k <= half; ++k) {
        const int step = k * (length / radix);
        C even = zeroth;
        C odd{};
        for (int r = 0, root = step; r < half; ++r, root += root + step < length ? step : step - length) {
            even = even + roots[root].re * sums[r];
            odd = odd + roots[root].im * turns[r];
        }
        store(k, even + odd);
        store(radix - k, even - odd);
    }
}

/// A radix of 0 stands for the pass's own prime.
template <Toward way, int radix, bool turns, class C>
FLUMEN_KERNEL void run_pass(const LineFft& fft, const FftPass& pass, C* lines, [[maybe_unused]] int count) {
    const int span = pass.part.value * pass.radix;
    const int stride = pass.stride;
#ifdef __CUDACC__
    for (int item = threadIdx.x; item < count * pass.butterflies.value; item += blockDim.x) {
        const int line = pass.butterflies.divide(item);
        const int in_line = item - line * pass.butterflies.value;
        const int group = turns ? pass.part.divide(in_line) : in_line;
        const int offset = in_line - group * pass.part.value;
        C* first = lines + line * fft.pitch + fft.place(group * span + offset);
        if constexpr (radix == 0)
            join_slowly<way>(first, stride, pass.radix, fft.roots, fft.length, offset * pass.root_step);
        else
            join<way, radix, turns>(first, stride, Turns<radix>(fft.roots, offset * pass.root_step));
    }
    __syncthreads();
#else
    const C* end = lines + fft.length;
    for (int offset = 0; offset < stride; ++offset) {
        if constexpr (radix == 0) {
            for (C* first = lines + offset; first < end; first += span)
                join_slowly<way>(first, stride, pass.radix, fft.roots, fft.length, offset * pass.root_step);
        } else {
            const Turns<radix> turn(fft.roots, offset * pass.root_step);
            for (C* first = lines + offset; first < end; first += span) join<way, radix, turns>(first, stride, turn);
        }
    }
#endif
}

}  // namespace detail

/// On a GPU every thread of the block calls it, after a barrier, and it ends with one. On a CPU `count` is 1.
template <Toward way, class C>
FLUMEN_KERNEL void transform(const LineFft& fft, C* lines, int count = 1) {
    for (int n = 0; n < fft.pass_count; ++n) {
        const FftPass pass = fft.passes[way == Toward::values ? n : fft.pass_count - 1 - n];
        const bool is_first = pass.part.value == 1;  // then every turn is by 1
        switch (pass.radix) {
            case 2: detail::run_pass<way, 2, true>(fft, pass, lines, count); break;
            case 3: detail::run_pass<way, 3, true>(fft, pass, lines, count); break;
            case 4: detail::run_pass<way, 4, true>(fft, pass, lines, count); break;
            case 5: detail::run_pass<way, 5, true>(fft, pass, lines, count); break;
            case 6: detail::run_pass<way, 6, true>(fft, pass, lines, count); break;
            case 8:
                if (is_first)
                    detail::run_pass<way, 8, false>(fft, pass, lines, count);
                else
                    detail::run_pass<way, 8, true>(fft, pass, lines, count);
                break;
            case 9: detail::run_pass<way, 9, true>(fft, pass, lines, count); break;
            default: detail::run_pass<way, 0, true>(fft, pass, lines, count);
        }
    }
}

}  // namespace flumen::linalg
