#include "baselines.hpp"

#include "comm/world.hpp"
#include "exec/for_each.hpp"

// The sums stay in registers only if their loops vanish.
#ifdef __CUDACC__
#define UNROLL_WHOLE _Pragma("unroll")
#else
#define UNROLL_WHOLE _Pragma("GCC unroll 24")
#endif

namespace flumen::xmhd {
namespace baseline {

template <bool wedges>
struct Work {
    static constexpr int dofs = wedges ? 4 * triangle_dofs : triangle_dofs;  // [side][set][corner][derivative]
    static constexpr int width = padded(dofs);
    static constexpr int slices = wedges ? Toroidal::most_slices : 1;
    static constexpr int orders = wedges ? 3 : 1;
    static constexpr int points = slices * patch_points;
    static constexpr std::ptrdiff_t table_size = vertex_dofs * orders * points * width;
    // The piece of a matrix that a thread keeps in registers.
    static constexpr int most_rows = wedges ? 24 : exec::on_gpu ? dofs : width;
    static constexpr int most_columns = lanes == 8 ? 6 : 2;

    const int* pairs;
    const double* coefficients;
    std::ptrdiff_t results_size;
    int slice_size;
    TermsView terms;
    double* shapes;  // [element][poloidal derivative][toroidal derivative][point][shape function]
    double* term_matrices;
    double* matrix;

    FLUMEN_INLINE const double* table(int element, const Factor& factor) const {
        const int derivative = factor.poloidal * orders + (wedges ? factor.toroidal : 0);
        return static_cast<const double*>(
            __builtin_assume_aligned(shapes + element * table_size + derivative * points * width, 16));
    }

    template <int rows, int columns>
    FLUMEN_INLINE void integrate(int element, int first_term, int end_term, int i, int j,
                                 double (&piece)[columns][rows]) const {
        Pack sums[columns][rows / lanes]{};
        for (int term = first_term; term < end_term; ++term) {
            const auto& [test, trial, factor] = terms.terms[term];
            const double* tests = table(element, test) + i;
            const double* trials = table(element, trial) + j;
            for (int slice = 0; slice < slices; ++slice) {
                const double* row = coefficients + element * results_size + slice * slice_size + term * row_size;
                for (int point = 0; point < patch_points; ++point, tests += width, trials += width) {
                    UNROLL_WHOLE
                    for (int column = 0; column < columns; ++column) {
                        const double product = factor * row[point] * trials[column];
                        UNROLL_WHOLE
                        for (int n = 0; n < rows / lanes; ++n) sums[column][n] += product * load(tests + n * lanes);
                    }
                }
            }
        }
        UNROLL_WHOLE
        for (int column = 0; column < columns; ++column) {
            UNROLL_WHOLE
            for (int n = 0; n < rows / lanes; ++n) store(piece[column] + n * lanes, sums[column][n]);
        }
    }

    /// Adds the six entries of a column from row `i`, or only the first.
    template <int count>
    FLUMEN_INLINE void add(int element, int part, unsigned i, unsigned j, const double* values) const {
        constexpr int corners = wedges ? 6 : 3;
        const auto corner = [](unsigned dof) {
            return (wedges ? dof / 36 * 3 : 0) + dof % triangle_dofs / vertex_dofs;
        };
        const int pair = pairs[(element * corners + corner(i)) * corners + corner(j)];
        double* target = matrix + std::ptrdiff_t{pair / 2} * terms.pair_size + terms.parts[part].offset +
                         (wedges ? wedge_tile_index(i % 6, j % 6, i / 18 % 2 * 2 + j / 18 % 2) : i % 6 * 6 + j % 6);
        constexpr int stride = wedges ? 4 : vertex_dofs;
        UNROLL_WHOLE
        for (int n = 0; n < count; ++n) target[n * stride] = values[n] + (pair % 2 == 1 ? 0 : target[n * stride]);
    }
};

template <bool wedges>
void tabulate(const Batch& batch, const Work<wedges>& work) {
    using Sizes = Work<wedges>;
    constexpr int rows = vertex_dofs * Sizes::orders * Sizes::points;
    constexpr int together = exec::on_gpu ? 1 : Sizes::width;
    constexpr int per_row = Sizes::width / together;
    exec::for_each("baseline.shapes", std::int64_t{batch.count} * rows * per_row, [=] FLUMEN_DEVICE(unsigned item) {
        const unsigned row = item / per_row;
        const int point = row % Sizes::points;
        const int derivative = row % rows / Sizes::points;
        const double* basis = batch.basis + std::ptrdiff_t{batch.elements[row / rows].patch} * basis_size +
                              derivative / Sizes::orders * triangle_dofs * row_size + point % patch_points;
        const double* along = batch.toroidal.shape[point / patch_points][derivative % Sizes::orders];
        for (int n = 0, dof = item % per_row; n < together; ++n, ++dof)
            work.shapes[std::ptrdiff_t{row} * Sizes::width + dof] =
                basis[dof % triangle_dofs * row_size] * (wedges ? along[dof / triangle_dofs] : 1);
    });
}

/// A thread sums a piece of one part, or of one term's own matrix.
template <bool wedges, int rows, int columns, bool by_term>
void integrate(int elements, const Work<wedges>& work) {
    using Sizes = Work<wedges>;
    constexpr int across = Sizes::dofs / columns;
    constexpr int pieces = across * ((Sizes::dofs - 1) / rows + 1);
    const int lists = by_term ? work.terms.term_count : work.terms.part_count;
    exec::for_each("baseline.integrate", std::int64_t{elements} * lists * pieces, [=] FLUMEN_DEVICE(unsigned item) {
        const int element = item / pieces / lists;
        const int list = item / pieces % lists;
        const int i = item % pieces / across * rows;
        const int j = item % across * columns;
        double piece[columns][rows];
        work.integrate(element, by_term ? list : work.terms.parts[list].first_term,
                       by_term ? list + 1 : work.terms.parts[list + 1].first_term, i, j, piece);
        constexpr int run = rows == 1 ? 1 : vertex_dofs;
        constexpr int filled = rows < Sizes::dofs ? rows : Sizes::dofs;
        double* own =
            by_term ? work.term_matrices + std::ptrdiff_t{item / pieces} * Sizes::dofs * Sizes::dofs : nullptr;
        UNROLL_WHOLE
        for (int column = 0; column < columns; ++column) {
            UNROLL_WHOLE
            for (int n = 0; n < filled; n += by_term ? 1 : run) {
                if (by_term)
                    own[exec::on_gpu ? (i + n) * Sizes::dofs + j + column : (j + column) * Sizes::dofs + i + n] =
                        piece[column][n];
                else
                    work.template add<run>(element, list, i + n, j + column, piece[column] + n);
            }
        }
    });
}

template <bool wedges>
void sum_terms(int elements, const Work<wedges>& work) {
    constexpr int dofs = Work<wedges>::dofs;
    constexpr int together = exec::on_gpu ? 1 : triangle_dofs;
    constexpr int pieces = dofs * dofs / together;
    const int parts = work.terms.part_count;
    exec::for_each("baseline.sum", std::int64_t{elements} * parts * pieces, [=] FLUMEN_DEVICE(unsigned item) {
        const int element = item / pieces / parts;
        const int part = item / pieces % parts;
        const int entry = item % pieces * together;
        double sums[together]{};
        for (int term = work.terms.parts[part].first_term; term < work.terms.parts[part + 1].first_term; ++term)
            for (int n = 0; n < together; ++n)
                sums[n] += work.term_matrices[(std::ptrdiff_t{element} * work.terms.term_count + term) * dofs * dofs +
                                              entry + n];
        constexpr int run = together == 1 ? 1 : vertex_dofs;
        for (int n = 0; n < together; n += run)
            work.template add<run>(element, part, exec::on_gpu ? entry / dofs : entry % dofs + n,
                                   exec::on_gpu ? entry % dofs : entry / dofs, sums + n);
    });
}

template <bool wedges>
void run(Baseline::Method method, const Batch& batch, Work<wedges> work, Vector& shapes, Vector& term_matrices) {
    using Sizes = Work<wedges>;
    shapes.resize(batch.count * Sizes::table_size);
    work.shapes = shapes.data();
    tabulate(batch, work);
    if (method == Baseline::by_column) {
        integrate<wedges, Sizes::most_rows, Sizes::most_columns, false>(batch.count, work);
    } else if (method == Baseline::by_entry) {
        // On a CPU the lanes of a vector are the threads.
        integrate<wedges, exec::on_gpu ? 1 : Sizes::most_rows, 1, false>(batch.count, work);
    } else {
        term_matrices.resize(std::size_t{Sizes::dofs} * Sizes::dofs * batch.count * work.terms.term_count);
        work.term_matrices = term_matrices.data();
        integrate<wedges, Sizes::most_rows, Sizes::most_columns, true>(batch.count, work);
        sum_terms(batch.count, work);
    }
}

}  // namespace baseline

double Baseline::bytes_per_element(const Batch& batch, const TermsView& terms) const {
    const bool wedges = batch.toroidal.kind == Toroidal::wedges;
    const double dofs = wedges ? baseline::Work<true>::dofs : baseline::Work<false>::dofs;
    const double bytes = 8 * ((wedges ? baseline::Work<true>::table_size : baseline::Work<false>::table_size) +
                              batch.results_size() + batch.toroidal.slices * batch.input_rows * row_size +
                              (method_ == separated ? terms.term_count * dofs * dofs : 0));
    // A CPU is fastest with batches that fit its caches: two megabytes a thread, of the 400 that a batch may take.
    return exec::on_gpu ? bytes : bytes * std::max(1.0, 200.0 / comm::thread_count());
}

void Baseline::add(const Batch& batch, const TermsView& terms, double* matrix) {
    const double* coefficients = evaluate_batch(batch, inputs_, coefficients_);
    const auto start = [&]<bool wedges>() {
        baseline::run<wedges>(
            method_, batch,
            {batch.pairs, coefficients, batch.results_size(), batch.slice_size(), terms, nullptr, nullptr, matrix},
            shapes_, term_matrices_);
    };
    batch.toroidal.kind == Toroidal::wedges ? start.operator()<true>() : start.operator()<false>();
}

}  // namespace flumen::xmhd
