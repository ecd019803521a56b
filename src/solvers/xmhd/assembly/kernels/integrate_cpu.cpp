// A thread takes an element from the state vector to the matrix, in its own cache.
#include <algorithm>
#include <cstdint>
#include <cstring>

#include "exec/for_each.hpp"
#include "solvers/xmhd/assembly/integrator.hpp"

namespace flumen::xmhd {
namespace {

using Part = TermsView::Part;

constexpr int trial_size = padded(triangle_dofs);
constexpr int layers = 16;      // pairs of toroidal shape functions: [test side][trial side][test set][trial set]
constexpr int trial_chunk = 3;  // trial functions of a wedge that are worked on together
constexpr int most_cells = vertex_dofs * vertex_dofs;
constexpr int deepest_product = vertex_dofs * patch_points;

struct Workspace {
    alignas(64) double trial[vertex_dofs][patch_points][trial_size];
    alignas(64) double merged[most_cells * patch_points * layers];     // G
    alignas(64) double weighted[trial_chunk][deepest_product * 32];    // Y
    alignas(64) double sums[triangle_dofs * 32];                       // K
    alignas(64) double products[3][3][Toroidal::most_slices][layers];  // H H
};

struct Task {
    const TermsView& terms;
    const double* basis;
    const double* coefficients;
    const int* pairs;
    double* matrix;

    double* tile(int pair, const Part& part) const {
        return matrix + static_cast<std::ptrdiff_t>(pairs[pair] / 2) * terms.pair_size + part.offset;
    }
    bool is_first(int pair) const { return pairs[pair] % 2 == 1; }

    void prefetch(int pair, const Part& part, int doubles) const {
        for (int n = 0; n < doubles + 7; n += 8) __builtin_prefetch(tile(pair, part) + std::min(n, doubles - 1), 1, 2);
    }
};

/// sums[i][:] = Σ P[a, i](p) weighted[a, p][:], with as many rows at a time as the registers hold.
template <int width>
[[gnu::noinline]] void apply_test(const Task& task, const Part& part, const double* weighted, double* sums) {
    constexpr int packs = width / lanes;
    constexpr int rows = lanes == 8 ? 18 / packs : 12 / packs;
    static_assert(triangle_dofs % rows == 0);
    for (int first = 0; first < triangle_dofs; first += rows) {
        Pack totals[rows][packs]{};
        const double* from = weighted;
        for (int group = part.first_group; group < (&part)[1].first_group; ++group) {
            const double* test = task.basis + (task.terms.groups[group].test * triangle_dofs + first) * row_size;
#pragma GCC unroll 1
            for (int point = 0; point < patch_points; ++point, from += width) {
#pragma GCC unroll 9
                for (int row = 0; row < rows; ++row) {
                    FLUMEN_UNROLL
                    for (int n = 0; n < packs; ++n)
                        totals[row][n] += test[row * row_size + point] * load(from + n * lanes);
                }
            }
        }
#pragma GCC unroll 9
        for (int row = 0; row < rows; ++row) {
            FLUMEN_UNROLL
            for (int n = 0; n < packs; ++n) store(sums + (first + row) * width + n * lanes, totals[row][n]);
        }
    }
}

/// Y of one group with so many cells, for a triangle.
template <int count>
void apply_trial(const Task& task, const TermsView::Cell* cells, Workspace& work, double* weighted) {
    alignas(64) double merged[count][row_size];
    for (int cell = 0; cell < count; ++cell) {
        Pack sums[row_size / lanes]{};
        for (int term = cells[cell].first_term; term < cells[cell + 1].first_term; ++term) {
            FLUMEN_UNROLL
            for (int n = 0; n < row_size / lanes; ++n)
                sums[n] += task.terms.terms[term].factor * load(task.coefficients + term * row_size + n * lanes);
        }
        FLUMEN_UNROLL
        for (int n = 0; n < row_size / lanes; ++n) store(merged[cell] + n * lanes, sums[n]);
    }
    const double* trial[count];
    for (int cell = 0; cell < count; ++cell) trial[cell] = work.trial[cells[cell].trial][0];
#pragma GCC unroll 1
    for (int point = 0; point < patch_points; ++point) {
        Pack sums[trial_size / lanes]{};
        FLUMEN_UNROLL
        for (int cell = 0; cell < count; ++cell) {
            FLUMEN_UNROLL
            for (int n = 0; n < trial_size / lanes; ++n)
                sums[n] += merged[cell][point] * load(trial[cell] + point * trial_size + n * lanes);
        }
        FLUMEN_UNROLL
        for (int n = 0; n < trial_size / lanes; ++n) store(weighted + point * trial_size + n * lanes, sums[n]);
    }
}

template <int count>
void add_to(double* __restrict__ target, const double* __restrict__ values, bool is_first) {
    if (is_first) {
        std::memcpy(target, values, count * sizeof(double));
    } else {
        for (int n = 0; n < count; ++n) target[n] += values[n];
    }
}

[[gnu::noinline]] void integrate_triangle(const Task& task, Workspace& work) {
    for (int order = 0; order < vertex_dofs; ++order)
        for (int point = 0; point < patch_points; ++point)
            for (int j = 0; j < trial_size; ++j)
                work.trial[order][point][j] =
                    j < triangle_dofs ? task.basis[(order * triangle_dofs + j) * row_size + point] : 0;
    constexpr std::array by_cells{apply_trial<1>, apply_trial<2>, apply_trial<3>,
                                  apply_trial<4>, apply_trial<5>, apply_trial<6>};
    for (const Part& part : std::span(task.terms.parts, task.terms.part_count)) {
        for (int pair = 0; pair < 9; ++pair) task.prefetch(pair, part, plane_tile);
        double* weighted = work.weighted[0];
        for (int group = part.first_group; group < (&part)[1].first_group; ++group) {
            const int first = task.terms.groups[group].first_cell;
            by_cells[task.terms.groups[group + 1].first_cell - first - 1](task, task.terms.cells + first, work,
                                                                          weighted);
            weighted += patch_points * trial_size;
        }
        apply_test<trial_size>(task, part, work.weighted[0], work.sums);
        for (int pair = 0; pair < 9; ++pair) {
            const double* sums = work.sums + (pair / 3 * trial_size + pair % 3) * vertex_dofs;
            double* tile = task.tile(pair, part);
            const bool is_first = task.is_first(pair);
            FLUMEN_UNROLL
            for (int i = 0; i < vertex_dofs; ++i)
                add_to<vertex_dofs>(tile + i * vertex_dofs, sums + i * trial_size, is_first);
        }
    }
}

constexpr int layer_packs = layers / lanes;

/// G of a wedge, as [cell][point][layer].
void apply_toroidal(const Task& task, int first_cell, int end_cell, int slice_size, Workspace& work) {
    double* merged = work.merged;
    for (int cell = first_cell; cell < end_cell; ++cell) {
        for (int point = 0; point < patch_points; ++point, merged += layers) {
            Pack sums[layer_packs]{};
            for (int term = task.terms.cells[cell].first_term; term < task.terms.cells[cell + 1].first_term; ++term) {
                const auto& [test, trial, factor] = task.terms.terms[term];
                FLUMEN_UNROLL
                for (int slice = 0; slice < Toroidal::most_slices; ++slice) {
                    const double value = task.coefficients[slice * slice_size + term * row_size + point];
                    FLUMEN_UNROLL
                    for (int n = 0; n < layer_packs; ++n)
                        sums[n] += value * load(work.products[test.toroidal][trial.toroidal][slice] + n * lanes);
                }
            }
            FLUMEN_UNROLL
            for (int n = 0; n < layer_packs; ++n) store(merged + n * lanes, sums[n]);
        }
    }
}

/// Y of a wedge, for a chunk of trial functions.
[[gnu::noinline]] void apply_wedge_trial(const Task& task, const Part& part, int first_trial, Workspace& work) {
    const auto* groups = task.terms.groups;
    const int first_cell = groups[part.first_group].first_cell;
    for (int group = part.first_group, row = 0; group < (&part)[1].first_group; ++group) {
        const int from = groups[group].first_cell;
        const int to = groups[group + 1].first_cell;
        for (int point = 0; point < patch_points; ++point, ++row) {
            Pack sums[trial_chunk][layer_packs]{};
            for (int cell = from; cell < to; ++cell) {
                const double* merged = work.merged + ((cell - first_cell) * patch_points + point) * layers;
                const double* trial =
                    task.basis + (task.terms.cells[cell].trial * triangle_dofs + first_trial) * row_size;
                FLUMEN_UNROLL
                for (int n = 0; n < layer_packs; ++n) {
                    FLUMEN_UNROLL
                    for (int j = 0; j < trial_chunk; ++j)
                        sums[j][n] += trial[j * row_size + point] * load(merged + n * lanes);
                }
            }
            FLUMEN_UNROLL
            for (int j = 0; j < trial_chunk; ++j) {
                FLUMEN_UNROLL
                for (int n = 0; n < layer_packs; ++n) store(work.weighted[j] + row * layers + n * lanes, sums[j][n]);
            }
        }
    }
}

[[gnu::noinline]] void integrate_wedge(const Task& task, const Batch& batch, Workspace& work) {
    const auto& shape = batch.toroidal.shape;
    for (int orders = 0; orders < 9; ++orders)
        for (int slice = 0; slice < Toroidal::most_slices; ++slice)
            for (int layer = 0; layer < layers; ++layer)
                work.products[orders / 3][orders % 3][slice][layer] =
                    shape[slice][orders / 3][layer / 8 * 2 + layer / 2 % 2] *
                    shape[slice][orders % 3][layer / 4 % 2 * 2 + layer % 2];
    for (const Part& part : std::span(task.terms.parts, task.terms.part_count)) {
        apply_toroidal(task, task.terms.groups[part.first_group].first_cell,
                       task.terms.groups[(&part)[1].first_group].first_cell, batch.slice_size(), work);
        for (int j = 0; j < triangle_dofs; ++j) {
            const auto pair_of = [&](int corner, int sides) {
                return (sides / 2 * 3 + corner) * 6 + sides % 2 * 3 + j / vertex_dofs;
            };
            const Part column{part.offset + wedge_tile_index(0, j % vertex_dofs, 0), 0, 0};
            for (int n = 0; n < 12; ++n) task.prefetch(pair_of(n / 4, n % 4), column, 4 * vertex_dofs);
            if (j % trial_chunk == 0) apply_wedge_trial(task, part, j, work);
            apply_test<layers>(task, part, work.weighted[j % trial_chunk], work.sums);
            for (int n = 0; n < 12; ++n) {
                const int pair = pair_of(n / 4, n % 4);
                double* tile = task.tile(pair, column);
                const bool is_first = task.is_first(pair);
                FLUMEN_UNROLL
                for (int i = 0; i < vertex_dofs; ++i)
                    add_to<4>(tile + 4 * i, work.sums + (n / 4 * vertex_dofs + i) * layers + n % 4 * 4, is_first);
            }
        }
    }
}

}  // namespace

double Factorised::bytes_per_element(const Batch& /*batch*/, const TermsView& /*terms*/) const { return 1; }

void Factorised::add(const Batch& batch, const TermsView& terms, double* matrix) {
    constexpr int work_size = sizeof(Workspace) / sizeof(double);
    const int scratch_size = padded(batch.scratch_size());
    const exec::TileShape shape{.scratch_doubles =
                                    8 + work_size + scratch_size + static_cast<int>(batch.results_size())};
    exec::for_each_tile("xmhd.integrate", batch.count, shape, [=](const exec::Team& team) {
        double* aligned = team.scratch + -reinterpret_cast<std::uintptr_t>(team.scratch) % 64 / 8;  // a cache line
        Workspace& work = *new (aligned) Workspace;
        double* coefficients = aligned + work_size + scratch_size + row_size;
        evaluate_element(batch, team.tile, aligned + work_size, coefficients);
        const int corners = 3 * batch.toroidal.sides;
        const Task task{terms, batch.basis + static_cast<std::ptrdiff_t>(batch.elements[team.tile].patch) * basis_size,
                        coefficients, batch.pairs + team.tile * corners * corners, matrix};
        corners == 3 ? integrate_triangle(task, work) : integrate_wedge(task, batch, work);
    });
}

}  // namespace flumen::xmhd
