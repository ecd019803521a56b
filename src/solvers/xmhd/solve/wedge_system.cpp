#include "solvers/xmhd/solve/wedge_system.hpp"

#include <algorithm>

#include "exec/for_each.hpp"

namespace flumen::xmhd {
namespace {

constexpr int node_dofs = 2 * vertex_dofs;
constexpr int tile = node_dofs * node_dofs;
constexpr int tile_row = tile / vertex_dofs;  // the entries of one trial function: [test][test set][trial set]

struct Tiles {
    const int* row_starts;
    const int* columns;
    const int* block_starts;
    const int* trials;
    const double* entries;
    int pair_size;
    int unknowns;
};

/// Leaves a tile's row of sums for each node and equation. A GPU gives each sum a thread, and a CPU takes a row at
/// once.
template <bool sizes_only>
void multiply(const Tiles matrix, int nodes, const double* x, double* products) {
    constexpr int width = exec::on_gpu ? 1 : tile_row;
    constexpr int parts = tile_row / width;
    exec::for_each(
        "xmhd.multiply_tiles", std::int64_t{nodes} * matrix.unknowns * parts, [=] FLUMEN_DEVICE(std::int64_t item) {
            const int row = static_cast<int>(item / parts);
            const int first = static_cast<int>(item % parts);
            const int node = row / matrix.unknowns;
            const int first_block = matrix.block_starts[row % matrix.unknowns];
            const int end_block = matrix.block_starts[row % matrix.unknowns + 1];
            double sums[width] = {};
            for (int pair = matrix.row_starts[node]; pair < matrix.row_starts[node + 1]; ++pair) {
                const double* at_node = x + std::ptrdiff_t{matrix.columns[pair]} * matrix.unknowns * node_dofs;
                for (int block = first_block; block < end_block; ++block) {
                    const double* entries =
                        matrix.entries + std::ptrdiff_t{pair} * matrix.pair_size + block * tile + first;
                    const double* values = at_node + matrix.trials[block] * node_dofs;
                    FLUMEN_UNROLL
                    for (int trial = 0; trial < vertex_dofs; ++trial) {
                        FLUMEN_UNROLL
                        for (int n = 0; n < width; ++n) {
                            const double term =
                                entries[trial * tile_row + n] * values[(first + n) % 2 * vertex_dofs + trial];
                            sums[n] += sizes_only ? std::fabs(term) : term;
                        }
                    }
                }
            }
            for (int n = 0; n < width; ++n) products[item * width + n] = sums[n];
        });
}

}  // namespace

WedgeSystem::WedgeSystem(Assembler& assembler, const Constraints& constraints, const Preconditioners& kinds,
                         std::string name)
    : ImplicitSystem(std::move(name), {.factors = 40, .most_iterations = 1000, .restart = 100, .is_exact = false},
                     assembler.space().held().sharers()),
      assembler_(&assembler),
      ties_(assembler, constraints),
      pair_size_(assembler.volume_terms().view().pair_size),
      solved_(assembler.space().selection(assembler.model().form().unknown_count(), assembler.model().solved())) {
    const Space& space = assembler.space();
    const int unknowns = assembler.model().form().unknown_count();
    row_starts_.upload(space.row_starts());
    columns_.upload(space.columns());
    std::vector<int> block_starts(unknowns + 1);
    std::vector<int> trials;
    for (const auto& [equation, trial] : assembler.blocks()) {
        trials.push_back(trial);
        std::fill(block_starts.begin() + equation + 1, block_starts.end(), static_cast<int>(trials.size()));
    }
    block_starts_.upload(block_starts);
    trials_.upload(trials);
    const VertexPairs pairs(space);
    const PlaneLayout layout(assembler, constraints, pairs.row_starts, pairs.columns);
    free_.upload(layout.free);
    first_row_ = layout.first_owned;
    rows_ = layout.owned;
    for (const auto kind : kinds) factors_.emplace_back(space, pairs, layout, pair_size_, kind);
    scales_.resize(free_.size());
    for (Vector* vector : {&scaled_, &sums_}) vector->assign_bytes(assembler.vector_size(), 0);
    products_.resize(2 * assembler.vector_size());
    for (Vector* vector : {&side_, &residual_, &correction_}) vector->resize(std::size_t{1} * rows_ * solved_.planes);
}

void WedgeSystem::set(const State& state, Weights weights) {
    assembler_->jacobian(state, weights, matrix_);
    note_new_matrix();
}

void WedgeSystem::pack(const Vector& whole, bool scaled, double* packed) const {
    const int rows = rows_;
    const int stride = solved_.unknowns * node_dofs;
    const int* free = free_.data() + first_row_;
    const double* scales = scales_.data() + first_row_;
    const double* from = whole.data();
    exec::for_each("xmhd.pack_planes", side_.count(), [=] FLUMEN_DEVICE(int n) {
        packed[n] = (scaled ? scales[n % rows] : 1) * from[free[n % rows] + n / rows * stride];
    });
}

void WedgeSystem::unpack(const double* packed, bool scaled, Vector& whole) const {
    const int rows = rows_;
    const int stride = solved_.unknowns * node_dofs;
    const int* free = free_.data() + first_row_;
    const double* scales = scales_.data() + first_row_;
    double* to = whole.data();
    exec::for_each("xmhd.unpack_planes", side_.count(), [=] FLUMEN_DEVICE(int n) {
        to[free[n % rows] + n / rows * stride] = (scaled ? scales[n % rows] : 1) * packed[n];
    });
    assembler_->space().held().fill_halo(to, solved_);
    ties_.spread(to);
}

void WedgeSystem::solve_whole(const Vector& b, Vector& x, double tolerance) {
    copy(b, sums_);
    ties_.fold(sums_.data());
    pack(sums_, false, side_.data());
    solve(side_, solution_, tolerance);
    x.assign_bytes(sums_.size(), 0);
    unpack(solution_.data(), false, x);
}

void WedgeSystem::scale(const Vector& from, Vector& to) const {
    to.resize(from.size());
    const int rows = rows_;
    const double* scales = scales_.data() + first_row_;
    const double* x = from.data();
    double* out = to.data();
    exec::for_each("xmhd.scale", from.count(), [=] FLUMEN_DEVICE(int n) { out[n] = scales[n % rows] * x[n]; });
}

void WedgeSystem::apply(const double* x, double* result, bool sizes_only) {
    const Space& space = assembler_->space();
    double* products = products_.data();
    double* sums = sums_.data();
    unpack(x, true, scaled_);
    const Tiles matrix{row_starts_.data(), columns_.data(), block_starts_.data(),     trials_.data(),
                       matrix_.data(),     pair_size_,      block_starts_.count() - 1};
    (sizes_only ? multiply<true> : multiply<false>)(matrix, space.node_count(), scaled_.data(), products);
    exec::for_each("xmhd.join_sets", sums_.count(), [=] FLUMEN_DEVICE(int n) {
        const double* halves = products + std::ptrdiff_t{n / node_dofs} * tile_row +
                               wedge_tile_index(n % vertex_dofs, 0, n % node_dofs / vertex_dofs * 2);
        sums[n] = halves[0] + halves[1];
    });
    ties_.fold(sums);
    space.held().add_to_owners(sums, solved_);
    pack(sums_, true, result);
}

void WedgeSystem::precondition(const double* b, double* x) {
    factors_.front().solve(b, x);
    double* residual = residual_.data();
    double* correction = correction_.data();
    for (std::size_t later = 1; later < factors_.size(); ++later) {
        apply(x, residual, false);
        exec::for_each("xmhd.defect", side_.count(), [=] FLUMEN_DEVICE(int n) { residual[n] = b[n] - residual[n]; });
        factors_[later].solve(residual, correction);
        exec::for_each("xmhd.correct", side_.count(), [=] FLUMEN_DEVICE(int n) { x[n] += correction[n]; });
    }
}

// The scales come from the diagonal's mean along φ, so that the scaled matrix is as nearly circulant as the matrix.
void WedgeSystem::find_factors() {
    const Space& space = assembler_->space();
    const int planes = space.toroidal().planes;
    const Tiles matrix{row_starts_.data(), columns_.data(), block_starts_.data(),     trials_.data(),
                       matrix_.data(),     pair_size_,      block_starts_.count() - 1};
    const int* free = free_.data();
    double* entries = sums_.data();
    exec::for_each("xmhd.diagonal", sums_.count(), [=] FLUMEN_DEVICE(int n) {
        const int unknown = n / node_dofs % matrix.unknowns;
        const int node = n / node_dofs / matrix.unknowns;
        const int within = wedge_tile_index(n % vertex_dofs, n % vertex_dofs, n % node_dofs / vertex_dofs * 3);
        entries[n] = 0;
        for (int pair = matrix.row_starts[node]; pair < matrix.row_starts[node + 1]; ++pair)
            for (int block = matrix.block_starts[unknown]; block < matrix.block_starts[unknown + 1]; ++block)
                if (matrix.columns[pair] == node && matrix.trials[block] == unknown)
                    entries[n] = matrix.entries[std::ptrdiff_t{pair} * matrix.pair_size + block * tile + within];
    });
    ties_.fold(entries);
    space.sum_vector(sums_, solved_.unknowns, assembler_->model().solved());
    pack(sums_, false, residual_.data());
    require_finite(residual_);
    double* scales = scales_.data();
    exec::for_each("xmhd.scales", free_.count(), [=] FLUMEN_DEVICE(int row) {
        double sum = 0;
        for (int plane = 0; plane < planes && free[row] >= 0; ++plane)
            sum += entries[free[row] + plane * matrix.unknowns * node_dofs];
        scales[row] = sum == 0 ? 1 : 1 / std::sqrt(std::fabs(sum / planes));
    });
    for (ToroidalFactors& factors : factors_) factors.factor(matrix_, scales_);
}

}  // namespace flumen::xmhd
