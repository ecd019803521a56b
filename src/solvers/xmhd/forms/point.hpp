// What a generated point function sees of its point.
#pragma once

#include "solvers/xmhd/element/patches.hpp"
#include "solvers/xmhd/forms/form.hpp"

#ifdef __CUDACC__
#define FLUMEN_ROUTINE FLUMEN_KERNEL
#else
#define FLUMEN_ROUTINE [[gnu::noinline]] static
#endif

namespace flumen::xmhd {

/// The numbers that all points share.
struct Uniforms {
    static constexpr int most_parameters = 48;

    double parameters[most_parameters];
    Mask conditions;
    double state_weight;  // the Jacobian is state_weight ∂r/∂u + rate_weight ∂r/∂(∂u/∂t)
    double rate_weight;
};

struct Point {
    const Uniforms& uniforms;
    const double* __restrict__ inputs;
    double* __restrict__ results;
    const int* __restrict__ slots;  // the row of each result, or -1 if it is not wanted

    FLUMEN_INLINE Pack input(int index) const { return load(inputs + index * row_size); }
    FLUMEN_INLINE Pack parameter(int index) const { return spread(uniforms.parameters[index]); }
    FLUMEN_INLINE Pack state_weight() const { return spread(uniforms.state_weight); }
    FLUMEN_INLINE Pack rate_weight() const { return spread(uniforms.rate_weight); }
    FLUMEN_INLINE Pack radius() const { return when(0, input(0), spread(1)); }

    FLUMEN_INLINE Pack when(int condition, Pack value, Pack otherwise) const {
        // Lane by lane, which compiles to a blend. Branches would cost the compiler minutes.
        return spread((uniforms.conditions >> condition) & 1) != 0 ? value : otherwise;
    }

    FLUMEN_INLINE void store(int index, Pack value) const {
#ifdef __CUDA_ARCH__
        if (slots[index] >= 0) __stcs(results + slots[index] * row_size, value);  // past the inputs in the cache
#else
        xmhd::store(results + slots[index] * row_size, value);  // row -1 is spare
#endif
    }
};

}  // namespace flumen::xmhd
