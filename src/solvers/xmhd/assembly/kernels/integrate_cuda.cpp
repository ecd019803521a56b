// Y is made in registers, in the layout that the FP64 tensor cores take, so it never touches memory.
//
// In `mma`, lane 4 g + t holds column t of rows g and g + 8 of A, row t of column g of B, and columns 2 t and 2 t + 1
// of rows g and g + 8 of the result. A corner's six shape functions take six of eight rows or columns.
#include "exec/for_each.hpp"
#include "solvers/xmhd/assembly/integrator.hpp"

namespace flumen::xmhd {
namespace {

constexpr int steps = row_size / 4;

FLUMEN_KERNEL void mma_8x8x4(double2& sums, double a, double b) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(sums.x), "+d"(sums.y)
        : "d"(a), "d"(b));
#else
    for (int k = 0; k < 4; ++k) {
        const double from_a = __shfl_sync(~0U, a, k, 4);
        sums.x += from_a * __shfl_sync(~0U, b, threadIdx.x % 4 * 8 + k);
        sums.y += from_a * __shfl_sync(~0U, b, threadIdx.x % 4 * 8 + 4 + k);
    }
#endif
}

FLUMEN_KERNEL void mma_16x8x4(double2& upper, double2& lower, double upper_a, double lower_a, double b) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+d"(upper.x), "+d"(upper.y), "+d"(lower.x), "+d"(lower.y)
        : "d"(upper_a), "d"(lower_a), "d"(b));
#else
    mma_8x8x4(upper, upper_a, b);
    mma_8x8x4(lower, lower_a, b);
#endif
}

FLUMEN_KERNEL void prefetch(const double* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

struct Task {
    const Element* elements;
    const int* pairs;
    const double* basis;
    const double* coefficients;
    std::ptrdiff_t results_size;
    int slice_size;
    TermsView terms;
    double* matrix;
    double shape[Toroidal::most_slices][3][4];

    FLUMEN_KERNEL double* tiles(int pair) const {
        return matrix + static_cast<std::ptrdiff_t>(pair / 2) * terms.pair_size;
    }

    FLUMEN_KERNEL void stage(double* shared_basis, int* shared_pairs, int pair_count) const {
        const auto* from =
            reinterpret_cast<const double2*>(basis + std::ptrdiff_t{elements[blockIdx.x].patch} * basis_size);
        for (int n = threadIdx.x; n < basis_size / 2; n += blockDim.x)
            reinterpret_cast<double2*>(shared_basis)[n] = from[n];
        if (threadIdx.x < pair_count) shared_pairs[threadIdx.x] = pairs[blockIdx.x * pair_count + threadIdx.x];
        __syncthreads();
    }
};

FLUMEN_KERNEL double2 old_pair(const double* target, int pair) {
    return pair % 2 == 1 ? double2{0, 0} : *reinterpret_cast<const double2*>(target);
}

constexpr int triangle_warps = 8;

/// A thread block takes a triangle, and a warp a part.
__global__ void __launch_bounds__(32 * triangle_warps, 2) triangle_kernel(const __grid_constant__ Task task) {
    __shared__ alignas(16) double basis[basis_size];
    __shared__ int pairs[9];
    task.stage(basis, pairs, 9);
    const int lane = threadIdx.x % 32;
    const int g = lane / 4;
    const int t = lane % 4;
    const bool has_entries = g < vertex_dofs && t < vertex_dofs / 2;
    const double* own_basis = basis + (g < vertex_dofs ? g : g - 2) * row_size + t;
    const double* coefficients = task.coefficients + blockIdx.x * task.results_size;
    const TermsView& terms = task.terms;

    for (int number = blockIdx.y * triangle_warps + threadIdx.x / 32; number < terms.part_count;
         number += gridDim.y * triangle_warps) {
        const auto part = terms.parts[number];
        const auto next = terms.parts[number + 1];
        for (int n = part.first_term * row_size + 8 * lane; n < next.first_term * row_size; n += 8 * 32)
            prefetch(coefficients + n);
        const int offset = part.offset + g * vertex_dofs + 2 * t;
        double2 sums[3][3];
        FLUMEN_UNROLL
        for (int n = 0; n < 9; ++n)
            sums[n / 3][n % 3] = has_entries ? old_pair(task.tiles(pairs[n]) + offset, pairs[n]) : double2{0, 0};

        for (int group = part.first_group; group < next.first_group; ++group) {
            double weighted[steps][3]{};
            for (int cell = terms.groups[group].first_cell; cell < terms.groups[group + 1].first_cell; ++cell) {
                double merged[steps]{};
                for (int term = terms.cells[cell].first_term; term < terms.cells[cell + 1].first_term; ++term) {
                    FLUMEN_UNROLL
                    for (int step = 0; step < steps; ++step)
                        merged[step] += terms.terms[term].factor * __ldg(coefficients + term * row_size + 4 * step + t);
                }
                const double* trial = own_basis + terms.cells[cell].trial * triangle_dofs * row_size;
                FLUMEN_UNROLL
                for (int n = 0; n < 3 * steps; ++n)
                    weighted[n / 3][n % 3] += merged[n / 3] * trial[n % 3 * vertex_dofs * row_size + n / 3 * 4];
            }
            const double* test = own_basis + terms.groups[group].test * triangle_dofs * row_size;
            FLUMEN_UNROLL
            for (int step = 0; step < steps; ++step) {
                const double* at = test + 4 * step;
                const double a[]{at[0], at[vertex_dofs * row_size], at[2 * vertex_dofs * row_size]};
                FLUMEN_UNROLL
                for (int b = 0; b < 3; ++b) {
                    mma_16x8x4(sums[0][b], sums[1][b], a[0], a[1], weighted[step][b]);
                    mma_8x8x4(sums[2][b], a[2], weighted[step][b]);
                }
            }
        }
        FLUMEN_UNROLL
        for (int n = 0; n < 9; ++n)
            if (has_entries) *reinterpret_cast<double2*>(task.tiles(pairs[n]) + offset) = sums[n / 3][n % 3];
    }
}

constexpr int wedge_warps = 6;
constexpr int merged_stride = 20;  // 16 layers, and a gap that spreads a warp's reads over the banks

struct WedgeShared {
    alignas(16) double basis[basis_size];
    alignas(16) double merged[vertex_dofs][row_size][merged_stride];
    int pairs[36];
};

/// G of one group. A warp makes the eight layers of one cell that have the same test side.
FLUMEN_KERNEL void apply_toroidal(const Task& task, int first_cell, int cell_count, WedgeShared& shared) {
    const int point = threadIdx.x % 32;
    const double* coefficients = task.coefficients + blockIdx.x * task.results_size + point;
    for (int job = threadIdx.x / 32; job < 2 * cell_count && point < row_size; job += wedge_warps) {
        const auto* cell = task.terms.cells + first_cell + job / 2;
        const int side = job % 2;
        double sums[2][4]{};
        for (int term = cell[0].first_term; term < cell[1].first_term; ++term) {
            const int test = task.terms.terms[term].test.toroidal;
            const int trial = task.terms.terms[term].trial.toroidal;
            FLUMEN_UNROLL
            for (int slice = 0; slice < Toroidal::most_slices; ++slice) {
                const double value = __ldg(coefficients + slice * task.slice_size + term * row_size);
                FLUMEN_UNROLL
                for (int n = 0; n < 8; ++n)
                    sums[n / 4][n % 4] +=
                        value * task.shape[slice][test][2 * side + n / 4] * task.shape[slice][trial][n % 4];
            }
        }
        auto* merged = reinterpret_cast<double2*>(shared.merged[job / 2][point] + 8 * side);
        FLUMEN_UNROLL
        for (int n = 0; n < 4; ++n) merged[n] = {sums[n % 2][n / 2 * 2], sums[n % 2][n / 2 * 2 + 1]};
    }
}

/// A thread block takes some parts of a wedge, and a warp three trial functions. Rows g and g + 8 of A are the
/// layers 2 g and 2 g + 1, and the columns of B are test functions.
__global__ void __launch_bounds__(32 * wedge_warps, 2) wedge_kernel(const __grid_constant__ Task task) {
    extern __shared__ WedgeShared wedge_shared[];
    WedgeShared& shared = wedge_shared[0];
    task.stage(shared.basis, shared.pairs, 36);
    const int warp = threadIdx.x / 32;
    const int g = threadIdx.x % 32 / 4;
    const int t = threadIdx.x % 4;
    // Columns 2 t and 2 t + 1 are the test functions t and t + 3, so that neighbouring lanes store side by side.
    const double* own_tests = shared.basis + (g < vertex_dofs ? g / 2 + g % 2 * 3 : 0) * row_size + t;
    const double* own_trials = shared.basis + 3 * warp * row_size + t;
    const int* own_pairs = shared.pairs + g / 4 * 18 + g / 2 % 2 * 3 + warp / 2;
    const TermsView& terms = task.terms;

    const auto prefetch_coefficients = [&](int number) {
        const int first = terms.parts[number].first_term * row_size;
        const int lines = (terms.parts[number + 1].first_term * row_size - first) / 8;
        const double* from = task.coefficients + blockIdx.x * task.results_size + first;
        for (int n = threadIdx.x % 32; n < lines && warp < Toroidal::most_slices; n += 32)
            prefetch(from + warp * task.slice_size + 8 * n);
    };
    prefetch_coefficients(blockIdx.y);

    for (int number = blockIdx.y; number < terms.part_count; number += gridDim.y) {
        if (number + gridDim.y < terms.part_count) prefetch_coefficients(number + gridDim.y);
        const auto part = terms.parts[number];
        const int offset = part.offset + wedge_tile_index(t, warp % 2 * 3, g % 2 * 2);
        double2 sums[3][3][2]{};  // [test corner][trial function][layer]
        FLUMEN_UNROLL
        for (int n = 0; n < 18; ++n) {
            const int pair = own_pairs[n / 6 * 6];
            const double* tile = task.tiles(pair) + offset + wedge_tile_index(n % 2 * 3, n / 2 % 3, 0);
            const double2 old = t < 3 ? old_pair(tile, pair) : double2{0, 0};
            auto& sum = sums[n / 6][n / 2 % 3];
            (n % 2 == 0 ? sum[0].x : sum[0].y) = old.x;
            (n % 2 == 0 ? sum[1].x : sum[1].y) = old.y;
        }

        for (int group = part.first_group; group < terms.parts[number + 1].first_group; ++group) {
            const int first_cell = terms.groups[group].first_cell;
            const int cell_count = terms.groups[group + 1].first_cell - first_cell;
            int trials = 0;  // four bits a cell
            for (int cell = 0; cell < cell_count; ++cell) trials |= terms.cells[first_cell + cell].trial << (4 * cell);
            const double* test = own_tests + terms.groups[group].test * triangle_dofs * row_size;
            __syncthreads();
            apply_toroidal(task, first_cell, cell_count, shared);
            __syncthreads();
#pragma unroll 1
            for (int step = 0; step < steps; ++step) {
                double2 weighted[3]{};
#pragma unroll 1
                for (int cell = 0; cell < cell_count; ++cell) {
                    const double2 merged = *reinterpret_cast<const double2*>(shared.merged[cell][4 * step + t] + 2 * g);
                    const double* trial =
                        own_trials + (trials >> (4 * cell) & 15) * triangle_dofs * row_size + 4 * step;
                    FLUMEN_UNROLL
                    for (int j = 0; j < 3; ++j) {
                        weighted[j].x += merged.x * trial[j * row_size];
                        weighted[j].y += merged.y * trial[j * row_size];
                    }
                }
                FLUMEN_UNROLL
                for (int n = 0; n < 9; ++n)
                    mma_16x8x4(sums[n / 3][n % 3][0], sums[n / 3][n % 3][1], weighted[n % 3].x, weighted[n % 3].y,
                               test[n / 3 * vertex_dofs * row_size + 4 * step]);
            }
        }
        FLUMEN_UNROLL
        for (int n = 0; n < 9; ++n) {
            if (t == 3) continue;
            double* tile = task.tiles(own_pairs[n / 3 * 6]) + offset + wedge_tile_index(0, n % 3, 0);
            const auto& sum = sums[n / 3][n % 3];
            exec::store_pair(tile, sum[0].x, sum[1].x);
            exec::store_pair(tile + wedge_tile_index(3, 0, 0), sum[0].y, sum[1].y);
        }
    }
}

struct Launch {
    Task task;
    int count;
    bool has_wedges;

    void operator()() const {
        // An element is split between thread blocks until there are enough of them to fill the device many times.
        const int most_splits = (task.terms.part_count - 1) / (has_wedges ? 4 : 2 * triangle_warps) + 1;
        const dim3 grid(count, std::min(most_splits, 8000 / count + 1));
        if (!has_wedges) return triangle_kernel<<<grid, 32 * triangle_warps>>>(task);
        [[maybe_unused]] static const auto once =
            cudaFuncSetAttribute(wedge_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(WedgeShared));
        wedge_kernel<<<grid, 32 * wedge_warps, sizeof(WedgeShared)>>>(task);
    }
};

}  // namespace

double Factorised::bytes_per_element(const Batch& batch, const TermsView& /*terms*/) const {
    return 8.0 * (batch.results_size() + batch.toroidal.slices * batch.input_rows * row_size);
}

void Factorised::add(const Batch& batch, const TermsView& terms, double* matrix) {
    Task task{batch.elements,       batch.pairs,        batch.basis, evaluate_batch(batch, inputs_, coefficients_),
              batch.results_size(), batch.slice_size(), terms,       matrix};
    std::memcpy(task.shape, batch.toroidal.shape, sizeof task.shape);
    exec::launch("xmhd.integrate", Launch{task, batch.count, batch.toroidal.kind == Toroidal::wedges});
}

}  // namespace flumen::xmhd
