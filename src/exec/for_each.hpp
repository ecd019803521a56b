// Parallel loops. Include this only in files that CMake lists under KERNELS.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "config/portable.hpp"
#include "exec/intrinsics.hpp"
#include "exec/launch.hpp"
#include "exec/launch_plans.hpp"

namespace flumen::exec {

namespace detail {
/// Device memory that the next call reuses. On the CPU each thread has its own.
double* scratch_pool(std::size_t doubles);
}  // namespace detail

/// The threads that share one tile: a thread block on the GPU, one thread on the CPU.
struct Team {
    int tile;
    double* scratch;

#ifdef __CUDACC__
    /// Shares out `body(0)` to `body(count - 1)`, which must be independent.
    template <class Body>
    FLUMEN_KERNEL void for_each(int count, const Body& body) const {
        for (int i = threadIdx.x; i < count; i += blockDim.x) body(i);
    }
    FLUMEN_KERNEL void barrier() const { __syncthreads(); }
    FLUMEN_KERNEL bool is_leader() const { return threadIdx.x == 0; }

    // Every thread calls these with its own part.
    FLUMEN_KERNEL void merge_max(double* target, double value) const {
        value = warp_max(value);
        if (threadIdx.x % 32 == 0) atomic_max(target, value);
    }
    FLUMEN_KERNEL void merge_or(std::uint32_t* target, std::uint32_t bits) const {
        bits = __reduce_or_sync(~0U, bits);
        if (threadIdx.x % 32 == 0 && bits != 0) atomic_or(target, bits);
    }
    /// Calls `add` with partial sums, each taken in a fixed order.
    template <class Add>
    FLUMEN_KERNEL void merge_sum(double value, const Add& add) const {
        value = warp_sum(value);
        if (threadIdx.x % 32 == 0) add(value);
    }
#else
    template <class Body>
    FLUMEN_KERNEL void for_each(int count, const Body& body) const {
        FLUMEN_VECTOR_LOOP
        for (int i = 0; i < count; ++i) body(i);
    }
    void barrier() const {}
    bool is_leader() const { return true; }
    void merge_max(double* target, double value) const { atomic_max(target, value); }
    void merge_or(std::uint32_t* target, std::uint32_t bits) const {
        if (bits != 0) atomic_or(target, bits);
    }
    template <class Add>
    void merge_sum(double value, const Add& add) const {
        add(value);
    }
#endif
};

struct TileShape {
    int scratch_doubles = 0;  // in shared memory if they fit, else in a pool that is reused
    int gpu_threads = 128;
};

namespace detail {

#ifdef __CUDACC__

template <class Body>
__global__ void __launch_bounds__(128) each_kernel(std::int64_t count, const __grid_constant__ Body body) {
    const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < count) body(i);
}

template <class Body>
__global__ void __launch_bounds__(256) tile_kernel(const __grid_constant__ Body body) {
    extern __shared__ double shared[];
    body(Team{static_cast<int>(blockIdx.x), shared});
}

template <class Body>
__global__ void __launch_bounds__(256)
    pooled_tile_kernel(int tiles, double* pool, std::size_t doubles, const __grid_constant__ Body body) {
    for (int tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        body(Team{tile, pool + blockIdx.x * doubles});
        __syncthreads();
    }
}

template <class Body>
struct Each {
    std::int64_t count;
    int threads;
    Body body;
    void operator()() const { each_kernel<<<static_cast<unsigned>((count - 1) / threads + 1), threads>>>(count, body); }
};

template <class Body, bool may_need_pool>
struct Tiles {
    int tiles;
    TileShape shape;
    TilePlan plan;
    Body body;
    void operator()() const {
        const std::size_t doubles = shape.scratch_doubles;
        if constexpr (may_need_pool) {
            [[maybe_unused]] static const auto once =
                cudaFuncSetAttribute(tile_kernel<Body>, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared_bytes);
            if (plan.is_pooled != 0) {
                const int teams = std::min(tiles, 1024);
                pooled_tile_kernel<<<teams, shape.gpu_threads>>>(tiles, scratch_pool(teams * doubles), doubles, body);
                return;
            }
        }
        tile_kernel<<<tiles, shape.gpu_threads, doubles * sizeof(double)>>>(body);
    }
};

#else

template <class Body>
struct Each {
    std::int64_t count;
    int threads;
    Body body;

    void operator()() const {
#pragma omp parallel if (threads > 1)
        run_share();
    }

    /// Flattened, because a loop that calls a function does not vectorise.
    [[gnu::flatten]] void run_share() const {
        const Body own = body;  // so that the compiler knows that no store changes it
#pragma omp for schedule(static) nowait
        for (std::int64_t i = 0; i < count; ++i) own(i);
    }
};

template <class Body, bool>
struct Tiles {
    int tiles;
    TileShape shape;
    TilePlan plan;
    Body body;

    void operator()() const {
        deal_in_runs_of(plan.run_length);
#pragma omp parallel if (plan.threads > 1)
        run_share();
    }

    [[gnu::flatten]] void run_share() const {
        const Body own = body;
        double* scratch = scratch_pool(static_cast<std::size_t>(shape.scratch_doubles));
#pragma omp for schedule(runtime) nowait
        for (int tile = 0; tile < tiles; ++tile) own(Team{tile, scratch});
    }
};

#endif

}  // namespace detail

/// Runs `body(0)` to `body(count - 1)`, in no order.
template <class Body>
void for_each(const char* name, std::int64_t count, const Body& body) {
    if (count > 0) launch(name, detail::Each<Body>{count, detail::threads_for_loop(name, count, 512), body});
}

/// Runs `body(team)` once a tile.
template <class Body>
void for_each_tile(const char* name, int tiles, const Body& body) {
    if (tiles > 0) launch(name, detail::Tiles<Body, false>{tiles, {}, detail::plan_tiles(name, tiles, 0), body});
}

/// The same, with scratch memory for each team.
template <class Body>
void for_each_tile(const char* name, int tiles, TileShape shape, const Body& body) {
    if (tiles <= 0) return;
    const detail::TilePlan plan = detail::plan_tiles(name, tiles, shape.scratch_doubles * sizeof(double));
    launch(name, detail::Tiles<Body, true>{tiles, shape, plan, body});
}

}  // namespace flumen::exec
