#include "solvers/xmhd/solve/linear_system.hpp"

#include "exec/for_each.hpp"
#include "exec/timers.hpp"

namespace flumen::xmhd {
namespace {

constexpr exec::TileShape warp_a_row{.gpu_threads = 32};

}  // namespace

LinearSystem::LinearSystem(Assembler& assembler, const Constraints& constraints, std::string name)
    : ImplicitSystem(std::move(name), {.factors = 20, .most_iterations = 60, .restart = 30, .is_exact = true},
                     assembler.space().held().sharers()),
      assembler_(&assembler),
      ties_(assembler, constraints),
      parts_(assembler.space().toroidal().depth) {
    const Space& space = assembler.space();
    const PlaneLayout layout(assembler, constraints, space.row_starts(), space.columns());
    free_.upload(layout.free);
    sources_.upload(layout.sources);
    shared_.upload(layout.shared);
    row_starts_.upload(layout.pattern.row_starts);
    columns_.upload(layout.pattern.columns);
    direct_ = linalg::make_direct_solver(space.ranks(), layout.pattern);
    scales_.upload(std::vector(free_.size(), 1.0));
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

void LinearSystem::unpack_rows(const Vector& packed, Vector& whole) const {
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
    const EntrySources sources{sources_.data(), shared_.data()};
    const double* from = assembled_.data();
    double* to = entries.data();
    exec::for_each("xmhd.gather", sources_.count(), [=] FLUMEN_DEVICE(int n) {
        to[n * parts] = sources.sum(n, [&](int source) { return from[source]; });
        if (parts == 2) to[2 * n + 1] = sources.sum(n, [&](int source) { return from[source + plane_tile]; });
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
    note_new_matrix();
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
    note_new_matrix();
}

std::vector<int> LinearSystem::value_rows(int unknown) const {
    const int dofs = assembler_->space().node_dofs();
    const auto free = free_.download();
    std::vector<int> rows;
    for (int row = 0; row < std::ssize(free); ++row)
        if (free[row] % (dofs * assembler_->model().form().unknown_count()) == unknown * dofs) rows.push_back(row);
    return rows;
}

void LinearSystem::double_diagonal(int row) {
    const int parts = parts_;
    const int* starts = row_starts_.data();
    const int* columns = columns_.data();
    double* entries = entries_.data();
    exec::for_each("xmhd.double_diagonal", parts, [=] FLUMEN_DEVICE(int part) {
        for (int entry = starts[row]; entry < starts[row + 1]; ++entry)
            if (columns[entry] == row) entries[entry * parts + part] *= 2;
    });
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

void LinearSystem::find_factors() {
    find_scales();
    apply_scales(rescales_.data());
    scale(work_, work_);
    require_finite(work_);
    direct_->factor(entries_.data());
}

void LinearSystem::solve_whole(const Vector& b, Vector& x, double tolerance) {
    copy(b, x);
    ties_.fold(x.data());
    pack(x, packed_);
    solve(packed_, x, tolerance);
    copy(x, packed_);
    unpack(packed_, x);
}

}  // namespace flumen::xmhd
