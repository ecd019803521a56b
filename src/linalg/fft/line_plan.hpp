// The plan of a Fourier transform that a kernel does itself, in its scratch memory, between other work.
#pragma once

#include "config/complex.hpp"
#include "exec/array.hpp"

namespace flumen::linalg {

/// Division of small numbers by a multiplication. Exact while number times divisor is below 2^32.
struct Divisor {
    int value = 1;
    unsigned factor = 0;

    Divisor() = default;
    explicit Divisor(int divisor) : value(divisor), factor(divisor == 1 ? 0 : ~0U / divisor + 1) {}
    FLUMEN_INLINE int divide(int number) const {
        return factor == 0 ? number : static_cast<int>((std::uint64_t{factor} * static_cast<unsigned>(number)) >> 32);
    }
};

/// Joins `radix` transforms of length `part` into one.
struct FftPass {
    int radix = 1;
    Divisor part;
    Divisor butterflies;  // in a line
    int stride = 1;       // between the values of a butterfly, gaps included
    int root_step = 0;    // of the joined length, in the table of roots
};

/// The transforms work in place, so the modes of a line stand in a shuffled order: mode k at `slots[k]`.
/// Value x stands at `place(x)`. On a GPU the places have gaps, which spread them over the banks of shared memory.
struct LineFft {
    static constexpr int most_passes = 8;

    int length = 0;
    int gap_shift = 0;
    int pitch = 0;  // from one line to the next
    int pass_count = 0;
    FftPass passes[most_passes];
    const int* slots = nullptr;
    const Complex* roots = nullptr;  // exp(2 pi i k / length)

    FLUMEN_INLINE int place(int x) const { return exec::on_gpu ? x + (x >> gap_shift) : x; }
    /// For -length < k < length.
    FLUMEN_INLINE int slot(int k) const { return slots[k < 0 ? k + length : k]; }
};

class LinePlan {
public:
    static constexpr int largest_prime = 61;
    static constexpr int longest = 16384;

    static bool can_transform(int length);
    /// The shortest even length from `least` on that has the fastest kind of passes.
    static int fast_length(int least);

    explicit LinePlan(int length);
    const LineFft& view() const { return view_; }

private:
    LineFft view_;
    exec::Array<int> slots_;
    exec::Array<Complex> roots_;
};

}  // namespace flumen::linalg
