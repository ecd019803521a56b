// Sums whose result does not depend on the order of their terms, so on no rank or thread count.
#pragma once

#include <cstdint>
#include <vector>

#include "comm/communicator.hpp"
#include "exec/array.hpp"
#include "exec/intrinsics.hpp"

namespace flumen::comm {

/// A fixed-point number wide enough for any double (Kulisch), as 32-bit digits with room to carry.
struct ExactSumView {
    static constexpr int digits = 68;
    static constexpr int words = digits + 1;  // the last counts the terms that were not finite
    static constexpr int copies = 32;         // threads add to different copies, to spread the atomics

    std::int64_t* data = nullptr;
    int count = 0;

#if defined(__CUDACC__) || !defined(FLUMEN_CUDA)
    /// `spread` is any number that differs between threads.
    FLUMEN_KERNEL void add(int sum, double term, int spread) const {
        if (term == 0) return;
        std::int64_t* digit = data + (static_cast<std::ptrdiff_t>(spread % copies) * count + sum) * words;
        const std::int64_t bits = exec::bits_of(term);
        const int exponent = static_cast<int>(bits >> 52) & 0x7FF;
        if (exponent == 0x7FF) return exec::atomic_add(digit + digits, 1);
        const std::uint64_t mantissa = (bits & ((1LL << 52) - 1)) | (exponent > 0 ? 1LL << 52 : 0);
        const int position = exponent > 0 ? exponent - 1 : 0;  // term = mantissa 2^(position - 1074)
        const int shift = position % 32;
        const std::uint64_t pieces[3] = {mantissa << shift, mantissa >> (32 - shift), mantissa >> 32 >> (32 - shift)};
        for (int i = 0; i < 3; ++i) {
            const auto piece = static_cast<std::int64_t>(pieces[i] & 0xFFFFFFFF);
            exec::atomic_add(digit + position / 32 + i, bits < 0 ? -piece : piece);
        }
    }
#endif
};

class ExactSums {
public:
    /// Sets `count` sums to zero.
    ExactSumView start(int count);
    /// Over all ranks. A sum with a term that was not finite is NaN.
    std::vector<double> finish(const Communicator& ranks) const;

private:
    exec::Array<std::int64_t> words_;
    int count_ = 0;
};

}  // namespace flumen::comm
