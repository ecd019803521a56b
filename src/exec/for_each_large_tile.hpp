// Tiles with many threads, or a bound on their registers. Include this only in files that CMake lists under KERNELS.
#pragma once

#include "exec/for_each.hpp"

namespace flumen::exec {

#ifdef __CUDACC__

namespace detail {

template <int most_threads, class Body>
__global__ void __launch_bounds__(most_threads, 1) large_tile_kernel(const __grid_constant__ Body body) {
    extern __shared__ double shared[];
    body(Team{static_cast<int>(blockIdx.x), shared});
}

template <int most_threads, class Body>
struct LargeTiles {
    int tiles;
    TileShape shape;
    Body body;

    void operator()() const {
        const int bytes = shape.scratch_doubles * static_cast<int>(sizeof(double));
        const auto kernel = large_tile_kernel<most_threads, Body>;
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
        kernel<<<tiles, std::min((shape.gpu_threads + 31) / 32 * 32, most_threads), bytes>>>(body);
    }
};

}  // namespace detail

#endif

/// As `for_each_tile`, but with few enough registers for `most_threads` threads to share a multiprocessor, in one
/// team or several. The scratch memory must fit in shared memory, of which some GPUs have only 99 KiB.
template <int most_threads, class Body>
void for_each_large_tile(const char* name, int tiles, TileShape shape, const Body& body) {
#ifdef __CUDACC__
    if (tiles > 0) launch(name, detail::LargeTiles<most_threads, Body>{tiles, shape, body});
#else
    for_each_tile(name, tiles, shape, body);
#endif
}

}  // namespace flumen::exec
