// On a GPU a sweep is three kernels for each chunk of planes: the transforms in y of the inputs; the transforms in x
// with the stage between them, marching in z through shared memory; and the transforms in y of the outputs.
#pragma once

#include "exec/for_each.hpp"
#include "linalg/fft/line_fft.hpp"
#include "solvers/les/mesh/sweep.hpp"

namespace flumen::les {
namespace detail {

/// As many as a multiprocessor holds, at the 80 registers each that a butterfly of nine takes.
inline constexpr int resident_threads = 768;

struct GpuLimits {
    int processors;
    std::size_t shared_bytes;  // of one block
};
const GpuLimits& gpu_limits();

/// About a thread for each butterfly of five, in three blocks a multiprocessor or as many as its shared memory holds.
int threads_for(int values, std::size_t shared_bytes);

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

/// Not inlined, or each stage would compile every butterfly again.
template <linalg::Toward way>
__device__ __noinline__ void transform_rows(const linalg::LineFft& fft, int count) {
    extern __shared__ Complex shared_lines[];
    linalg::transform<way>(fft, shared_lines, count);
}

FLUMEN_KERNEL void copy_lines(const Complex* from, Complex* to, int values) {
#pragma unroll 4
    for (int n = threadIdx.x; n < values; n += blockDim.x) to[n] = from[n];
    __syncthreads();
}

// Two real rows a and b are one complex line a + i b, whose mode -k is conj(a_k) + i conj(b_k).
// Half of the threads take the even fields, and half the odd.
FLUMEN_KERNEL void load_rows(const SweepView& sweep, const HalfWay& in, int k, int pair, int first_field, int fields,
                             bool has_next, Complex* lines) {
    const linalg::LineFft& fft = sweep.along_x;
    const int count = sweep.in.columns;
    const Complex* rows = in.plane(k, first_field) + 2 * pair * in.pitch;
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
                    asm volatile("prefetch.global.L2 [%0];" ::"l"(mode + in.fields * in.field_stride()));
                    asm volatile("prefetch.global.L2 [%0];" ::"l"(mode + in.fields * in.field_stride() + in.pitch));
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

FLUMEN_KERNEL void store_rows(const SweepView& sweep, const HalfWay& out, int k, int pair, int first_field, int fields,
                              const Complex* lines) {
    const linalg::LineFft& fft = sweep.along_x;
    Complex* rows = out.plane(k, first_field) + 2 * pair * out.pitch;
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
    /// Unless the scratch `fits` in shared memory, its lines visit that a `batch` at a time to be transformed.
    template <bool fits>
    FLUMEN_KERNEL void run_block(Complex* shared, Complex* scratch, int batch) const {
        const linalg::LineFft& fft = sweep.along_x;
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
                for (int field = 0; field < Stage::inputs; field += batch) {
                    const int count = smaller(batch, Stage::inputs - field);
                    load_rows(sweep, chunk.in, k, pair, field, count, k < last, shared);
                    __syncthreads();
                    transform_rows<linalg::Toward::values>(fft, count);
                    if constexpr (!fits) copy_lines(shared, scratch + field * fft.pitch, count * fft.pitch);
                }
                largest =
                    larger(largest, sweep.is_end(k) ? apply<true>(k, pair, scratch) : apply<false>(k, pair, scratch));
                __syncthreads();
                for (int field = 0; field < Stage::outputs && k >= first; field += batch) {
                    const int count = smaller(batch, Stage::outputs - field);
                    if constexpr (!fits) copy_lines(scratch + field * fft.pitch, shared, count * fft.pitch);
                    transform_rows<linalg::Toward::modes>(fft, count);
                    store_rows(sweep, chunk.out, k, pair, field, count, shared);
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

template <class Stage, bool fits>
__global__ void __launch_bounds__(resident_threads, 1)
    rows_kernel(const __grid_constant__ RowsLaunch<Stage> job, Complex* pool, int batch) {
    extern __shared__ Complex shared_lines[];
    if constexpr (fits)
        job.template run_block<true>(shared_lines, shared_lines, RowsLaunch<Stage>::lines);
    else
        job.template run_block<false>(shared_lines, pool + std::ptrdiff_t{job.scratch_size()} * blockIdx.x, batch);
}

template <class Stage>
void RowsLaunch<Stage>::operator()() const {
    const GpuLimits& gpu = gpu_limits();
    [[maybe_unused]] static const bool once = [&] {
        for (auto* kernel : {rows_kernel<Stage, true>, rows_kernel<Stage, false>})
            cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 static_cast<int>(gpu.shared_bytes));
        return true;
    }();
    const std::size_t line_bytes = sweep.along_x.pitch * sizeof(Complex), all_bytes = scratch_size() * sizeof(Complex);
    if (line_bytes > gpu.shared_bytes)
        throw RunError("this GPU's shared memory is too small for so many cells along x");
    const bool fits = all_bytes <= gpu.shared_bytes;
    const int batch = std::min(int{lines}, static_cast<int>(gpu.shared_bytes / line_bytes));
    const std::size_t bytes = fits ? all_bytes : batch * line_bytes;
    auto* kernel = fits ? rows_kernel<Stage, true> : rows_kernel<Stage, false>;
    const int threads = threads_for(batch * sweep.along_x.length, bytes);
    int resident = 1;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, threads, bytes);
    const int shortest_run = Stage::carried > 0 ? 2 : 1;
    const int blocks =
        std::clamp(sweep.along_y.length / 2 * chunk.planes.count() / shortest_run, 1, resident * gpu.processors);
    double* pool = fits ? nullptr : exec::detail::scratch_pool(blocks * all_bytes / sizeof(double));
    kernel<<<blocks, threads, bytes>>>(*this, reinterpret_cast<Complex*>(pool), batch);
}

}  // namespace detail

template <class Stage>
void run_sweep(const char* name, const Sweep& sweep, const Stage& stage, double* peak = nullptr) {
    detail::for_each_chunk(sweep, Stage::carried > 0, [&](const detail::Chunk& chunk) {
        exec::launch(name, detail::RowsLaunch<Stage>{sweep.view(), chunk, stage, peak});
    });
}

}  // namespace flumen::les
