// A condition that picks between many pairs of numbers.
#pragma once

#include "exec/intrinsics.hpp"

namespace flumen::amr {

/// On the CPU a mask of bits: GCC turns many `?:` on one condition into branches, and then does not vectorise.
class Choice {
public:
#ifdef __CUDA_ARCH__
    FLUMEN_INLINE explicit Choice(bool holds) : holds_(holds) {}
    FLUMEN_INLINE double operator()(double yes, double no) const { return holds_ ? yes : no; }

private:
    bool holds_;
#else
    FLUMEN_INLINE explicit Choice(bool holds) : mask_(-static_cast<std::int64_t>(holds)) {}
    FLUMEN_INLINE double operator()(double yes, double no) const {
        return __builtin_bit_cast(double, (exec::bits_of(yes) & mask_) | (exec::bits_of(no) & ~mask_));
    }

private:
    std::int64_t mask_;
#endif
};

}  // namespace flumen::amr
