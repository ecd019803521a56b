// A loop that also sums. Include this only in files that CMake lists under KERNELS.
#pragma once

#include <cstdint>

#include "comm/exact_sum.hpp"
#include "exec/for_each.hpp"

namespace flumen::linalg {

/// Adds `term(0)` to `term(count - 1)` to sum number `which`, in an order that no thread count changes.
/// `term` may also store to its own element.
template <class Term>
void sum_over(const char* name, std::int64_t count, comm::ExactSumView sums, int which, const Term& term) {
    constexpr int chunk = 2048;
    exec::for_each_tile(name, static_cast<int>((count + chunk - 1) / chunk), [=] FLUMEN_DEVICE(const exec::Team& team) {
        const std::int64_t first = std::int64_t{team.tile} * chunk;
        const int length = static_cast<int>(smaller<std::int64_t>(chunk, count - first));
        double sum = 0;
#ifdef __CUDACC__
#pragma unroll 4
        for (int i = threadIdx.x; i < length; i += blockDim.x) sum += term(first + i);
#else
#pragma omp simd reduction(+ : sum)
        for (int i = 0; i < length; ++i) sum += term(first + i);
#endif
        team.merge_sum(sum, [&](double part) { sums.add(which, part, team.tile); });
    });
}

}  // namespace flumen::linalg
