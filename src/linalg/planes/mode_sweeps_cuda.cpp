// The sweeps of a solve on a GPU. A thread takes one mode of one row.
#include "linalg/planes/for_each_plane.hpp"
#include "linalg/planes/mode_cholesky.hpp"

namespace flumen::linalg {
namespace {

FLUMEN_KERNEL Complex widened(const Vec<float, 2>& value) {
    const float2 both = *reinterpret_cast<const float2*>(&value);  // one load
    return {both.x, both.y};
}

/// What the fronts below pass on to a row.
FLUMEN_KERNEL Complex from_children(const FrontRow& row, const Complex* partial, int modes) {
    Complex sum{};
    for (int side = 0; side < 2; ++side)
        if (row.children[side] >= 0) sum = sum + partial[row.children[side] * modes];
    return sum;
}

/// Calls `store(row, mode, sum)` with the sum of `part(row, mode, first, step)` over `step` threads, each of which
/// takes every `step`th term. The levels near the root have few rows and long sums, and would else wait on their loads.
template <class Part, class Store>
void sum_in_parts(const char* name, int rows, int modes, int terms, const Part& part, const Store& store) {
    constexpr int threads = 256;
    int step = 1;
    while (step < 16 && 4 * step < terms && std::int64_t{rows} * modes * step < 200000) step *= 2;
    const int items = threads / step;
    const int tiles = (rows * modes + items - 1) / items;
    exec::for_each_tile(name, tiles, {step > 1 ? 2 * threads : 0, threads}, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const unsigned first = threadIdx.x / items;
        const unsigned item = team.tile * items + threadIdx.x - first * items;
        const int row = item / modes;
        const int mode = item - row * modes;
        Complex sum{};
        if (row < rows) sum = part(row, mode, first, step);
        if (step > 1) {
            double* parts = team.scratch + threadIdx.x;
            parts[0] = sum.re;
            parts[threads] = sum.im;
            team.barrier();
            for (int n = 1; n < step && first == 0; ++n)
                sum = sum + Complex{parts[n * items], parts[threads + n * items]};
        }
        if (row < rows && first == 0) store(row, mode, sum);
    });
}

}  // namespace

void ModeCholesky::sweep(int depth, Way way, Complex* vector) {
    const Dissection::Level level = levels_[depth];
    const int modes = modes_;
    const FrontRow* rows = rows_.data();
    const Vec<float, 2>* factors = factors_.data();
    Complex* partial = partial_.data();
    const int* pivot_rows = pivot_rows_.data() + level.first_pivot;
    if (way == Way::down)
        return sum_in_parts(
            "cholesky.backward", level.pivots, modes, level.largest_size,
            [=] FLUMEN_DEVICE(int n, int mode, int first, int step) {
                const FrontRow row = rows[pivot_rows[n]];
                const int top = pivot_rows[n] - row.index;
                const Vec<float, 2>* column = factors + (rows[top].factor_start + row.index) * modes + mode;
                Complex sum{};
                int j = row.index + first;
#pragma unroll 4
                for (; j < row.pivots; j += step)
                    sum = sum + conjugate(widened(column[j * (j + 1) / 2 * modes])) * partial[(top + j) * modes + mode];
                column -= row.pivots * (row.pivots - 1) / 2 * modes;
#pragma unroll 4
                for (; j < row.size; j += step)
                    sum = sum + conjugate(widened(column[std::int64_t{j} * row.pivots * modes])) *
                                    vector[rows[top + j].unknown * modes + mode];
                return sum;
            },
            [=] FLUMEN_DEVICE(int n, int mode, Complex sum) {
                vector[rows[pivot_rows[n]].unknown * modes + mode] = sum;
            });

    Complex* gathered = gathered_.data();
    for_each_plane("cholesky.collect", level.pivots, modes, [=] FLUMEN_DEVICE(int n, int mode) {
        const FrontRow& row = rows[pivot_rows[n]];
        gathered[pivot_rows[n] * modes + mode] =
            vector[row.unknown * modes + mode] + from_children(row, partial + mode, modes);
    });
    sum_in_parts(
        "cholesky.forward", level.rows, modes, level.most_pivots,
        [=] FLUMEN_DEVICE(int n, int mode, int first, int step) {
            const FrontRow row = rows[level.first_row + n];
            const Vec<float, 2>* factor = factors + row.factor_start * modes + mode;
            const Complex* given = gathered + (level.first_row + n - row.index) * modes + mode;
            Complex sum{};
            if (first == 0 && row.index >= row.pivots) sum = from_children(row, partial + mode, modes);
#pragma unroll 4
            for (int j = first; j < smaller(row.index + 1, row.pivots); j += step)
                sum = sum + widened(factor[j * modes]) * given[j * modes];
            return sum;
        },
        [=] FLUMEN_DEVICE(int n, int mode, Complex sum) { partial[(level.first_row + n) * modes + mode] = sum; });
}

}  // namespace flumen::linalg
