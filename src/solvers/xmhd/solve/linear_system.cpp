#include "solvers/xmhd/solve/linear_system.hpp"

#include <limits>

#include "exec/for_each.hpp"
#include "exec/timers.hpp"

namespace flumen::xmhd {
namespace {

/// About what a factorisation costs, in iterations. It is not measured, so that a run does not depend on the clock.
constexpr int cost_of_factors = 20;
constexpr exec::TileShape warp_a_row{.gpu_threads = 32};

}  // namespace

LinearSystem::LinearSystem(Assembler& assembler, const Constraints& constraints, std::string name)
    : assembler_(&assembler),
      name_(std::move(name)),
      parts_(assembler.space().toroidal().depth),
      direct_(linalg::make_direct_solver(assembler.space().ranks(), lay_out(constraints))),
      krylov_(comm::Communicator(MPI_COMM_SELF), static_cast<std::int64_t>(packed_size())) {
    scales_.upload(std::vector(free_.size(), 1.0));
}

linalg::SparsePattern LinearSystem::lay_out(const Constraints& constraints) {
    const Space& space = assembler_->space();
    const auto& blocks = assembler_->blocks();
    const int unknowns = assembler_->model().form().unknown_count();
    const int tile = tile_size(space.toroidal());
    const double entries = space.ranks().max(1.0 * space.columns().size() * blocks.size() * tile);
    if (entries > std::numeric_limits<int>::max())
        throw InputError("the mesh is too large: a rank's matrix would have {:.3g} numbers, over the limit of 2^31",
                         entries);

    linalg::SparsePattern pattern{.row_starts = {0}, .columns = {}, .is_complex = parts_ == 2};
    std::vector<int> free;
    std::vector<int> numbers(static_cast<std::size_t>(space.node_count()) * unknowns * vertex_dofs, -1);
    for (int node = 0; node < space.node_count(); ++node) {
        pattern.group_starts.push_back(static_cast<int>(free.size()));
        for (int unknown = 0; unknown < unknowns; ++unknown) {
            if (!has_bit(assembler_->model().solved(), unknown)) continue;
            for (int dof = 0; dof < vertex_dofs; ++dof) {
                if (has_bit(constraints.fixed_at(space.mesh(), node, unknown), dof)) continue;
                numbers[(node * unknowns + unknown) * vertex_dofs + dof] = static_cast<int>(free.size());
                free.push_back((node * unknowns + unknown) * space.node_dofs() + dof);
            }
        }
    }
    pattern.group_starts.push_back(static_cast<int>(free.size()));

    std::vector<int> sources;
    for (auto* list : {&sources, &pattern.columns}) list->reserve(space.columns().size() * blocks.size() * plane_tile);
    for (const int place : free) {
        const int node = place / space.node_dofs() / unknowns;
        const int equation = place / space.node_dofs() % unknowns;
        for (int pair = space.row_starts()[node]; pair < space.row_starts()[node + 1]; ++pair) {
            for (int block = 0; block < std::ssize(blocks); ++block) {
                if (blocks[block][0] != equation) continue;
                const int* columns = &numbers[(space.columns()[pair] * unknowns + blocks[block][1]) * vertex_dofs];
                const int first =
                    (pair * static_cast<int>(blocks.size()) + block) * tile + place % vertex_dofs * vertex_dofs;
                for (int dof = 0; dof < vertex_dofs; ++dof) {
                    if (columns[dof] < 0) continue;
                    pattern.columns.push_back(columns[dof]);
                    sources.push_back(first + dof);
                }
            }
        }
        pattern.row_starts.push_back(static_cast<int>(sources.size()));
    }
    free_.upload(free);
    sources_.upload(sources);
    row_starts_.upload(pattern.row_starts);
    columns_.upload(pattern.columns);
    return pattern;
}

void LinearSystem::pack(const Vector& whole, Vector& packed) const {
    packed.resize(packed_size());
    const int parts = parts_;
    const int* free = free_.data();
    const double* from = whole.data();
    double* to = packed.data();
    exec::for_each("xmhd.pack", packed.count(),
                   [=] FLUMEN_DEVICE(int n) { to[n] = from[free[n / parts] + n % parts * vertex_dofs]; });
}

void LinearSystem::unpack(const Vector& packed, Vector& whole) const {
    whole.assign_bytes(assembler_->vector_size(), 0);
    const int parts = parts_;
    const int* free = free_.data();
    const double* from = packed.data();
    double* to = whole.data();
    exec::for_each("xmhd.unpack", packed.count(),
                   [=] FLUMEN_DEVICE(int n) { to[free[n / parts] + n % parts * vertex_dofs] = from[n]; });
}

void LinearSystem::assemble(const State& state, Weights weights, Vector& entries) {
    assembler_->jacobian(state, weights, assembled_);
    const exec::Phase phase("assembly");
    entries.resize(sources_.size() * parts_);
    const int parts = parts_;
    const int* sources = sources_.data();
    const double* from = assembled_.data();
    double* to = entries.data();
    exec::for_each("xmhd.gather", sources_.count(), [=] FLUMEN_DEVICE(int n) {
        to[n * parts] = from[sources[n]];
        if (parts == 2) to[2 * n + 1] = from[sources[n] + plane_tile];
    });
}

void LinearSystem::multiply(const Vector& entries, const double* x, double* result, bool sizes_only) const {
    const int parts = parts_;
    const int* starts = row_starts_.data();
    const int* all_columns = columns_.data();
    const double* all_entries = entries.data();
    exec::for_each_tile("xmhd.multiply", free_.count(), warp_a_row, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const int* columns = all_columns + starts[team.tile];
        const double* a = all_entries + starts[team.tile] * parts;
        const int count = starts[team.tile + 1] - starts[team.tile];
        double real = 0;
        double imaginary = 0;
        if (sizes_only) {
            team.for_each(count * parts, [&](int n) {
                const double* value = x + columns[n >> (parts - 1)] * parts;
                real += std::fabs(a[n]) * (std::fabs(value[0]) + std::fabs(value[parts - 1])) / 2;
            });
        } else if (parts == 1) {
            // Two sums, which a CPU can work on at once.
            team.for_each(count / 2, [&](int n) {
                real += a[2 * n] * x[columns[2 * n]];
                imaginary += a[2 * n + 1] * x[columns[2 * n + 1]];
            });
            real += imaginary + (count % 2 == 1 && team.is_leader() ? a[count - 1] * x[columns[count - 1]] : 0);
        } else {
            team.for_each(count, [&](int n) {
                const double* value = x + 2 * columns[n];
                real += a[2 * n] * value[0] - a[2 * n + 1] * value[1];
                imaginary += a[2 * n] * value[1] + a[2 * n + 1] * value[0];
            });
        }
        team.merge_sum(real, [&](double sum) { result[team.tile * parts] = sum; });
        if (parts == 2) team.merge_sum(imaginary, [&](double sum) { result[2 * team.tile + 1] = sum; });
    });
    assembler_->space().sum_over_ranks(result, packed_size());
}

void LinearSystem::set(const State& state, Weights weights) {
    assemble(state, weights, entries_);
    apply_scales(scales_.data());
    factors_ = std::min(factors_, Factors::old);
}

void LinearSystem::set(double a, const Vector& first, Complex b, const Vector& second) {
    entries_.resize(first.size());
    const double* x = first.data();
    const double* y = second.data();
    double* out = entries_.data();
    const double real = b.real();
    const double imaginary = b.imag();
    exec::for_each("xmhd.shift", sources_.count(), [=] FLUMEN_DEVICE(int n) {
        out[2 * n] = a * x[2 * n] + real * y[2 * n] - imaginary * y[2 * n + 1];
        out[2 * n + 1] = a * x[2 * n + 1] + real * y[2 * n + 1] + imaginary * y[2 * n];
    });
    apply_scales(scales_.data());
    factors_ = std::min(factors_, Factors::old);
}

void LinearSystem::apply_scales(const double* factors) {
    const exec::Phase phase("solve");
    const int parts = parts_;
    const int* starts = row_starts_.data();
    const int* columns = columns_.data();
    double* entries = entries_.data();
    exec::for_each_tile("xmhd.equilibrate", free_.count(), warp_a_row, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const int first = starts[team.tile];
        team.for_each((starts[team.tile + 1] - first) * parts, [&](int n) {
            entries[first * parts + n] *= factors[team.tile] * factors[columns[first + (n >> (parts - 1))]];
        });
    });
}

void LinearSystem::find_scales() {
    work_.assign_bytes(packed_size(), 0);
    rescales_.resize(free_.size());
    const int parts = parts_;
    const int* starts = row_starts_.data();
    const int* columns = columns_.data();
    const double* entries = entries_.data();
    double* diagonal = work_.data();
    exec::for_each_tile("xmhd.diagonal", free_.count(), warp_a_row, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const int first = starts[team.tile];
        team.for_each(starts[team.tile + 1] - first, [&](int n) {
            for (int part = 0; part < parts && columns[first + n] == team.tile; ++part)
                diagonal[team.tile * parts + part] = entries[(first + n) * parts + part];
        });
    });
    assembler_->space().sum_over_ranks(diagonal, packed_size());
    double* scales = scales_.data();
    double* rescales = rescales_.data();
    exec::for_each("xmhd.scales", free_.count(), [=] FLUMEN_DEVICE(int row) {
        const double size = std::hypot(diagonal[row * parts], parts == 2 ? diagonal[2 * row + 1] : 0.0);
        rescales[row] = size == 0 ? 1 : 1 / std::sqrt(size);
        scales[row] *= rescales[row];
    });
}

void LinearSystem::scale(const Vector& from, Vector& to) const {
    to.resize(from.size());
    const int parts = parts_;
    const double* scales = scales_.data();
    const double* x = from.data();
    double* out = to.data();
    exec::for_each("xmhd.scale", from.count(), [=] FLUMEN_DEVICE(int n) { out[n] = scales[n / parts] * x[n]; });
}

void LinearSystem::factor() {
    const exec::Phase phase("factor");
    find_scales();
    apply_scales(rescales_.data());
    try {
        scale(work_, work_);
        if (!std::isfinite(krylov_.dot(work_.data(), work_.data()))) throw RunError("the matrix holds a NaN");
        direct_->factor(entries_.data());
    } catch (const RunError& error) {
        throw RunError("the solve for {} failed: {}", name_, error.what());
    }
    factors_ = Factors::fresh;
    fewest_iterations_ = cost_of_factors;
    extra_iterations_ = 0;
    ++factorisations_;
}

linalg::Convergence LinearSystem::iterate(const Vector& b, Vector& x, double tolerance) {
    const exec::Phase phase("solve");
    scale(b, side_);
    x.resize(packed_size());
    const linalg::Operator matrix = [&](const double* from, double* to) { multiply(entries_, from, to); };
    const linalg::Operator factors = [&](const double* from, double* to) { direct_->solve(from, to); };
    const auto norm = [&](const Vector& vector) { return std::sqrt(krylov_.dot(vector.data(), vector.data())); };
    factors(side_.data(), x.data());
    if (factors_ == Factors::fresh) {
        const auto at_once = krylov_.gmres(matrix, factors, side_.data(), x.data(), {tolerance, 0, 0});
        if (at_once.reached) return at_once;
    }
    // No residual can be smaller than the round-off in A x. The cap keeps a wild x from excusing itself.
    multiply(entries_, x.data(), work_.data(), true);
    const double round_off = std::min(2e-15 * norm(work_), 1e-5 * norm(side_));
    const int most = factors_ == Factors::fresh ? 60 : cost_of_factors;
    return krylov_.gmres(matrix, factors, side_.data(), x.data(), {tolerance, round_off, most});
}

void LinearSystem::solve(const Vector& b, Vector& x, double tolerance) {
    if (factors_ == Factors::useless || (factors_ == Factors::old && extra_iterations_ >= cost_of_factors)) factor();
    linalg::Convergence outcome = iterate(b, x, tolerance);
    iterations_ += outcome.iterations;
    if (factors_ == Factors::old && !outcome.reached) {
        factor();
        outcome = iterate(b, x, tolerance);
    } else if (factors_ == Factors::old) {
        fewest_iterations_ = std::min(fewest_iterations_, outcome.iterations);
        extra_iterations_ += outcome.iterations - fewest_iterations_;
    }
    outcome.require(name_);
    scale(x, x);
}

void LinearSystem::solve_whole(const Vector& b, Vector& x, double tolerance) {
    pack(b, packed_);
    x.resize(assembler_->vector_size());
    solve(packed_, x, tolerance);
    copy(x, packed_);
    unpack(packed_, x);
}

}  // namespace flumen::xmhd
