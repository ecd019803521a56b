// On a GPU a sweep is three kernels for each chunk of planes: the transforms in y of the inputs; the transforms in x
// with the stage between them, marching in z through shared memory; and the transforms in y of the outputs.
#pragma once

#include "exec/for_each.hpp"
#include "linalg/fft/line_fft.hpp"
#include "solvers/les/mesh/sweep.hpp"

namespace flumen::les {
namespace detail {

inline constexpr int most_threads = 256;

/// For lines of so many values in all: about a thread for each butterfly of five.
inline int threads_for(int values) { return std::clamp((values / 5 + 31) / 32 * 32, 32, most_threads); }

/// Planes that are transformed in y only: by plane, field, y and kx.
struct HalfWay {
    Complex* data;
    int first_plane;
    int fields;
    int height;
    int pitch;

    FLUMEN_INLINE std::ptrdiff_t field_stride() const { return std::ptrdiff_t{height} * pitch; }
    FLUMEN_INLINE Complex* plane(int k, int field = 0) const {
        return data + ((k - first_plane) * fields + field) * field_stride();
    }
};

struct Chunk {
    Range planes;
    HalfWay in;  // if the stage carries, from one plane lower
    HalfWay out;
};

/// Transforms the inputs of each chunk in y, calls `along_x`, and transforms the outputs.
void for_each_chunk(const Sweep& sweep, bool carries, const std::function<void(const Chunk&)>& along_x);

struct GpuLimits {
    int processors;
    std::size_t shared_bytes;  // of one block
};
const GpuLimits& gpu_limits();

/// Not inlined, or each stage would compile every butterfly again.
template <linalg::Toward way, bool in_shared>
__device__ __noinline__ void transform_rows(const linalg::LineFft& fft, Complex* lines, int count) {
    extern __shared__ Complex shared_lines[];
    linalg::transform<way>(fft, in_shared ? shared_lines : lines, count);
}

// Two real rows a and b are one complex line a + i b, whose mode -k is conj(a_k) + i conj(b_k).
// Half of the threads take the even fields, and half the odd.
template <int fields>
FLUMEN_KERNEL void load_rows(const SweepView& sweep, const HalfWay& in, int k, int pair, bool has_next,
                             Complex* lines) {
    const linalg::LineFft& fft = sweep.along_x;
    const int count = sweep.in.columns;
    const Complex* rows = in.plane(k) + 2 * pair * in.pitch;
    for (int item = threadIdx.x; item < 2 * in.pitch; item += blockDim.x) {
        const int odd = item >= in.pitch;
        const int kx = item - odd * in.pitch;
        if (kx >= count) continue;
        const int plus = fft.slot(kx), minus = fft.slot(-kx);
        constexpr int together = 3;
#pragma unroll 1
        for (int first = odd; first < fields; first += 2 * together) {
            Complex a[together], b[together];
#pragma unroll
            for (int n = 0; n < together; ++n) {
                if (first + 2 * n >= fields) break;
                const Complex* mode = rows + (first + 2 * n) * in.field_stride() + kx;
                a[n] = mode[0];
                b[n] = mode[in.pitch];
                if (has_next && kx % 2 == 0) {
                    asm volatile("prefetch.global.L2 [%0];" ::"l"(mode + fields * in.field_stride()));
                    asm volatile("prefetch.global.L2 [%0];" ::"l"(mode + fields * in.field_stride() + in.pitch));
                }
            }
#pragma unroll
            for (int n = 0; n < together; ++n) {
                if (first + 2 * n >= fields) break;
                Complex* line = lines + (first + 2 * n) * fft.pitch;
                line[minus] = conjugate(a[n]) + times_i(conjugate(b[n]));
                line[plus] = a[n] + times_i(b[n]);
            }
        }
    }
    for (int kx = count + threadIdx.x; kx <= fft.length - count; kx += blockDim.x) {
        const int slot = fft.slots[kx];
#pragma unroll
        for (int field = 0; field < fields; ++field) lines[field * fft.pitch + slot] = {};
    }
}

template <int fields>
FLUMEN_KERNEL void store_rows(const SweepView& sweep, const HalfWay& out, int k, int pair, const Complex* lines) {
    const linalg::LineFft& fft = sweep.along_x;
    Complex* rows = out.plane(k) + 2 * pair * out.pitch;
    for (int item = threadIdx.x; item < 2 * out.pitch; item += blockDim.x) {
        const int odd = item >= out.pitch;
        const int kx = item - odd * out.pitch;
        if (kx >= sweep.out.columns) continue;
        const int plus = fft.slot(kx), minus = fft.slot(-kx);
#pragma unroll 3
        for (int field = odd; field < fields; field += 2) {
            const Complex a = lines[field * fft.pitch + plus], b = conjugate(lines[field * fft.pitch + minus]);
            Complex* mode = rows + field * out.field_stride() + kx;
            mode[0] = a + b;
            mode[out.pitch] = times_i(b - a);
        }
    }
}

template <class Stage>
struct RowsLaunch {
    static constexpr int lines = larger(Stage::inputs, Stage::outputs);

    SweepView sweep;
    Chunk chunk;
    Stage stage;
    double* peak;

    FLUMEN_INLINE int scratch_size() const {
        return lines * sweep.along_x.pitch + Stage::carried * sweep.along_x.length;
    }

    /// Returns the bits of this thread's largest magnitude.
    template <bool at_end>
    FLUMEN_KERNEL std::int64_t apply(int k, int pair, Complex* scratch) const {
        const int count = 2 * sweep.along_x.length;
        const int pitch = 2 * sweep.along_x.pitch;
        std::int64_t largest = 0;
        for (int n = threadIdx.x; n < count; n += blockDim.x) {
            double* values = reinterpret_cast<double*>(scratch) + 2 * sweep.along_x.place(n / 2) + n % 2;
            double* carries = reinterpret_cast<double*>(scratch) + lines * pitch + n;
            double in[Stage::inputs + 1], carry[Stage::carried + 1], out[Stage::outputs + 1];
#pragma unroll
            for (int field = 0; field < Stage::inputs; ++field) in[field] = values[field * pitch];
#pragma unroll
            for (int field = 0; field < Stage::carried; ++field) carry[field] = carries[field * count];
            largest =
                larger(largest, exec::bits_of(std::fabs(stage(Point{k, pair * count + n, at_end}, in, carry, out))));
#pragma unroll
            for (int field = 0; field < Stage::carried; ++field) carries[field * count] = carry[field];
#pragma unroll
            for (int field = 0; field < Stage::outputs; ++field) values[field * pitch] = out[field];
        }
        return largest;
    }

    /// The blocks take equal runs of the list of all (pair of rows, plane), so that they all end together.
    template <bool in_shared>
    FLUMEN_KERNEL void run_block(Complex* scratch) const {
        const int planes = chunk.planes.count();
        const std::int64_t items = std::int64_t{sweep.along_y.length / 2} * planes;
        const int begin = items * blockIdx.x / gridDim.x, end = items * (blockIdx.x + 1) / gridDim.x;
        std::int64_t largest = 0;
        for (int item = begin; item < end;) {
            const int pair = item / planes;
            const int first = chunk.planes.first + item % planes;
            const int last = smaller(chunk.planes.end, first + end - item) - 1;
            item += last + 1 - first;
            for (int n = threadIdx.x; n < Stage::carried * sweep.along_x.length; n += blockDim.x)
                scratch[lines * sweep.along_x.pitch + n] = {};
            for (int k = larger(sweep.planes.first, first - (Stage::carried > 0)); k <= last; ++k) {
                if constexpr (Stage::inputs > 0) {
                    load_rows<Stage::inputs>(sweep, chunk.in, k, pair, k < last, scratch);
                    __syncthreads();
                    transform_rows<linalg::Toward::values, in_shared>(sweep.along_x, scratch, Stage::inputs);
                }
                largest =
                    larger(largest, sweep.is_end(k) ? apply<true>(k, pair, scratch) : apply<false>(k, pair, scratch));
                __syncthreads();
                if constexpr (Stage::outputs > 0) {
                    if (k < first) continue;
                    transform_rows<linalg::Toward::modes, in_shared>(sweep.along_x, scratch, Stage::outputs);
                    store_rows<Stage::outputs>(sweep, chunk.out, k, pair, scratch);
                    __syncthreads();
                }
            }
        }
        if (peak == nullptr) return;
        for (int distance = 16; distance > 0; distance /= 2)
            largest = larger(largest, __shfl_xor_sync(~0U, largest, distance));
        if (threadIdx.x % 32 == 0) atomicMax(reinterpret_cast<long long*>(peak), largest);
    }

    void operator()() const;
};

/// Rows too long for shared memory work in a pool in global memory.
template <class Stage, bool in_shared>
__global__ void __launch_bounds__(most_threads, 3)
    rows_kernel(const __grid_constant__ RowsLaunch<Stage> job, Complex* pool) {
    extern __shared__ Complex shared_lines[];
    job.template run_block<in_shared>(in_shared ? shared_lines
                                                : pool + std::ptrdiff_t{job.scratch_size()} * blockIdx.x);
}

template <class Stage>
void RowsLaunch<Stage>::operator()() const {
    const GpuLimits& gpu = gpu_limits();
    [[maybe_unused]] static const auto once = cudaFuncSetAttribute(
        rows_kernel<Stage, true>, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(gpu.shared_bytes));
    const int threads = threads_for(lines * sweep.along_x.length);
    const std::size_t bytes = scratch_size() * sizeof(Complex);
    const bool in_shared = bytes <= gpu.shared_bytes;
    int resident = 2;
    if (in_shared) cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, rows_kernel<Stage, true>, threads, bytes);
    const int shortest_run = Stage::carried > 0 ? 2 : 1;
    const int blocks =
        std::clamp(sweep.along_y.length / 2 * chunk.planes.count() / shortest_run, 1, resident * gpu.processors);
    if (in_shared) {
        rows_kernel<Stage, true><<<blocks, threads, bytes>>>(*this, nullptr);
    } else {
        double* pool = exec::detail::scratch_pool(blocks * bytes / sizeof(double));
        rows_kernel<Stage, false><<<blocks, threads>>>(*this, reinterpret_cast<Complex*>(pool));
    }
}

}  // namespace detail

template <class Stage>
void run_sweep(const char* name, const Sweep& sweep, const Stage& stage, double* peak = nullptr) {
    detail::for_each_chunk(sweep, Stage::carried > 0, [&](const detail::Chunk& chunk) {
        exec::launch(name, detail::RowsLaunch<Stage>{sweep.view(), chunk, stage, peak});
    });
}

}  // namespace flumen::les
