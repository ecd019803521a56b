#include "solvers/les/kernels/sweep_cuda.hpp"

#include <cuda_pipeline.h>

#include "comm/shares.hpp"
#include "exec/for_each_in_box.hpp"

namespace flumen::les {
namespace detail {

/// An input at column `kx` and `count` rows, `step` apart. Rows past the band repeat its last.
template <int count>
FLUMEN_KERNEL void evaluate_modes(const SweepView& sweep, const SweepView::Input& input, int kx, int first_ky, int step,
                                  Complex (&sums)[count]) {
    int ky[count];
#pragma unroll
    for (int n = 0; n < count; ++n) {
        ky[n] = smaller(first_ky + n * step, sweep.in.rows - 1);
        sums[n] = {kx == 0 && ky[n] == 0 ? input.constant : 0, 0};
    }
    for (int index = input.first_term; index < input.end_term; ++index) {
        const SweepView::Term term = sweep.terms[index];
        const Complex* column = sweep.fields + term.offset + kx;
        Complex values[count];
#pragma unroll
        for (int n = 0; n < count; ++n) values[n] = column[row_start(ky[n], term.width, term.height)];
#pragma unroll
        for (int n = 0; n < count; ++n)
            sums[n] = sums[n] + Complex{term.value, term.x * kx + term.y * ky[n]} * values[n];
    }
    if (input.multiplier < 0) return;
#pragma unroll
    for (int n = 0; n < count; ++n)
        sums[n] =
            sweep.multipliers[input.multiplier + row_start(ky[n], sweep.grid_width, sweep.grid_height) + kx] * sums[n];
}

/// A block transforms 2^shift neighbouring columns of one plane of one field.
template <linalg::Toward way>
struct ColumnsLaunch {
    SweepView sweep;
    HalfWay half_way;
    Range planes;

    FLUMEN_KERNEL void run_block(int shift, Complex* lines) const {
        const linalg::LineFft& fft = sweep.along_y;
        const int k = planes.first + blockIdx.z;
        const int column = threadIdx.x & ((1 << shift) - 1);
        const int kx = (blockIdx.x << shift) + column;
        const int first_row = threadIdx.x >> shift, step = blockDim.x >> shift;
        Complex* line = lines + column * fft.pitch;
        Complex* stored = half_way.plane(k, blockIdx.y) + kx;
        constexpr int together = 4;

        if constexpr (way == linalg::Toward::values) {
            const SweepView::Input input = sweep.input(k, blockIdx.y);
            const int rows = sweep.in.rows;
            const bool inside = kx < sweep.in.columns;
            for (int ky = first_row + 1 - rows; ky < rows && inside; ky += together * step) {
                Complex modes[together];
                evaluate_modes(sweep, input, kx, ky, step, modes);
#pragma unroll
                for (int n = 0; n < together; ++n)
                    if (ky + n * step < rows) line[fft.slot(ky + n * step)] = modes[n];
            }
            for (int ky = rows + first_row; ky <= fft.length - rows; ky += step) line[fft.slots[ky]] = {};
            __syncthreads();
            linalg::transform<way>(fft, lines, smaller<int>(1 << shift, sweep.in.columns - (blockIdx.x << shift)));
#pragma unroll 4
            for (int y = first_row; y < fft.length && inside; y += step)
                stored[y * half_way.pitch] = line[fft.place(y)];
        } else {
            const SweepView::Output output = sweep.output(k, blockIdx.y);
            if (output.offset < 0) return;
            const bool inside = kx < sweep.out.columns;
            for (int y = first_row; y < fft.length && inside; y += step)
                __pipeline_memcpy_async(line + fft.place(y), stored + y * half_way.pitch, sizeof(Complex));
            __pipeline_commit();
            __pipeline_wait_prior(0);
            __syncthreads();
            linalg::transform<way>(fft, lines, smaller<int>(1 << shift, sweep.out.columns - (blockIdx.x << shift)));
            if (kx >= output.width) return;
            const double scale = sweep.scale();
            Complex* target = sweep.fields + output.offset + kx;
#pragma unroll 4
            for (int j = first_row; j < output.height; j += step) {
                const int ky = j <= output.height / 2 ? j : j - output.height;
                const Complex mode = inside && std::abs(ky) < sweep.out.rows ? scale * line[fft.slot(ky)] : Complex{};
                target[j * output.width] = output.adds ? target[j * output.width] + mode : mode;
            }
        }
    }

    void operator()() const;
};

template <linalg::Toward way>
__global__ void __launch_bounds__(resident_threads, 1)
    columns_kernel(const __grid_constant__ ColumnsLaunch<way> job, int shift) {
    extern __shared__ Complex shared_lines[];
    job.run_block(shift, shared_lines);
}

template <linalg::Toward way>
void ColumnsLaunch<way>::operator()() const {
    const std::size_t most_bytes = gpu_limits().shared_bytes;
    [[maybe_unused]] static const auto once = cudaFuncSetAttribute(
        columns_kernel<way>, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(most_bytes));
    const std::size_t line_bytes = sweep.along_y.pitch * sizeof(Complex);
    if (line_bytes > most_bytes) throw RunError("this GPU's shared memory is too small for so many cells along y");
    int shift = 3;
    while (shift > 0 && (line_bytes << shift) > (shift > 1 ? most_bytes / 3 : most_bytes)) --shift;
    // A plane with a Nyquist column is up to two columns wider than a band, and the rest must become zero.
    const int columns =
        way == linalg::Toward::values ? sweep.in.columns : std::min(sweep.out.columns + 2, sweep.grid_width);
    const int threads = threads_for(sweep.along_y.length << shift, line_bytes << shift);
    const dim3 blocks(((columns - 1) >> shift) + 1, half_way.fields, planes.count());
    columns_kernel<way><<<blocks, threads, line_bytes << shift>>>(*this, shift);
}

const GpuLimits& gpu_limits() {
    static const GpuLimits limits = [] {
        int device = 0, processors = 0, bytes = 0;
        cudaGetDevice(&device);
        cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
        cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
        return GpuLimits{processors, static_cast<std::size_t>(bytes)};
    }();
    return limits;
}

int threads_for(int values, std::size_t shared_bytes) {
    constexpr std::size_t reserved = 1024;  // by the driver, for each block
    const auto blocks =
        std::clamp<std::size_t>((gpu_limits().shared_bytes + reserved) / (shared_bytes + reserved), 1, 3);
    return std::clamp((values / 5 + 31) / 32 * 32, 32, resident_threads / static_cast<int>(blocks));
}

void for_each_chunk(const Sweep& whole, bool carries, const std::function<void(const Chunk&)>& along_x) {
    const SweepView& sweep = whole.view();
    const int count = sweep.planes.count();
    if (count == 0) return;
    const auto half_way = [&](int fields, Band band) {
        return HalfWay{nullptr, 0, fields, sweep.along_y.length, (band.columns + 7) / 8 * 8};
    };
    Chunk chunk{{}, half_way(sweep.inputs, sweep.in), half_way(sweep.outputs, sweep.out)};
    const std::ptrdiff_t in_size = sweep.inputs * chunk.in.field_stride(),
                         out_size = sweep.outputs * chunk.out.field_stride();
    const int extra = carries ? 1 : 0;
    const int most = static_cast<int>((std::ssize(whole.workspace()) - extra * in_size) / (in_size + out_size));
    const comm::Shares chunks{count, (count + most - 1) / most};
    for (int n = 0; n < chunks.ranks; ++n) {
        chunk.planes = {sweep.planes.first + chunks.first(n), sweep.planes.first + chunks.first(n + 1)};
        const Range loaded = chunk.planes.widened(extra, 0).within(sweep.planes);
        chunk.in.data = whole.workspace().data();
        chunk.in.first_plane = loaded.first;
        chunk.out.data = chunk.in.data + loaded.count() * in_size;
        chunk.out.first_plane = chunk.planes.first;
        if (sweep.inputs > 0)
            exec::launch("sweep.columns_to_values", ColumnsLaunch<linalg::Toward::values>{sweep, chunk.in, loaded});
        along_x(chunk);
        if (sweep.outputs > 0)
            exec::launch("sweep.columns_to_modes",
                         ColumnsLaunch<linalg::Toward::modes>{sweep, chunk.out, chunk.planes});
    }
}

void evaluate(const char* name, const SweepView& sweep) {
    exec::for_each_in_box(name, sweep.planes.count() * sweep.outputs, sweep.grid_height, sweep.grid_width,
                          [=] FLUMEN_DEVICE(int layer, int j, int kx) {
                              const int k = sweep.planes.first + layer / sweep.outputs;
                              const SweepView::Output output = sweep.output(k, layer % sweep.outputs);
                              if (output.offset < 0) return;
                              const int ky = j <= sweep.grid_height / 2 ? j : j - sweep.grid_height;
                              Complex modes[1]{};
                              if (kx < sweep.in.columns && std::abs(ky) < sweep.in.rows)
                                  evaluate_modes(sweep, sweep.input(k, layer % sweep.outputs), kx, ky, 0, modes);
                              Complex& target = sweep.fields[output.offset + j * output.width + kx];
                              target = output.adds ? target + modes[0] : modes[0];
                          });
}

}  // namespace detail

void Sweep::evaluate(const char* name) const { detail::evaluate(name, view_); }

}  // namespace flumen::les
