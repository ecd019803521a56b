#include "solvers/amr/elliptic/poisson.hpp"

#include <cmath>

#include "solvers/amr/elliptic/octet.hpp"
#include "solvers/amr/elliptic/skins.hpp"
#include "solvers/amr/elliptic/smoothing.hpp"

namespace flumen::amr {
namespace {

constexpr int most_cycles = 100;

struct Equation {
    PoissonGrid grid;
    const double* source;
    double offset;
};

/// Restricts the residual, and adds up its square, the source's, and that of the terms whose rounding it holds.
template <int dimensions, int lanes>
void find_residual(const Equation& equation, const double* x, double* coarse, const comm::ExactSumView& sums) {
    using L = exec::Lanes<lanes>;
    foreach_octet_run(
        "poisson.residual", equation.grid, [=] FLUMEN_DEVICE(const exec::Team& team, int first, int count) {
            Vec<typename L::Doubles, 3> squares{};
            team.for_each(count / lanes, [&](int n) {
                const Octet<dimensions, lanes> octet(equation.grid, first + lanes * n);
                const auto own = octet.load(x);
                const auto source = octet.load(equation.source);
                const auto row = octet.row(x, own);
                typename L::Doubles sum{};
                FLUMEN_UNROLL
                for (int cell = 0; cell < 1 << dimensions; ++cell) {
                    const auto wanted = source[cell] - equation.offset;
                    const auto residual = wanted - row.laplacian[cell];
                    sum += residual;
                    squares[0] += residual * residual;
                    squares[1] += wanted * wanted;
                }
                squares[2] += double{1 << dimensions} * (own[0] * row.diagonal[0]) * (own[0] * row.diagonal[0]);
                L::store(coarse + octet.number, sum / double{1 << dimensions});
            });
            const TreeView& tree = equation.grid.tree;
            const double volume =
                tree.geometry.cell_volume(tree.leaves[Octet<dimensions>(equation.grid, first).leaf].key.level);
            FLUMEN_UNROLL
            for (int n = 0; n < 3; ++n)
                team.merge_sum(L::sum(squares[n]), [&](double part) { sums.add(n, part * volume, team.tile); });
        });
}

template <int dimensions>
void restrict_source(const PoissonGrid& grid, const double* fine, double* coarse) {
    foreach_octet("poisson.restrict", grid, [=] FLUMEN_DEVICE(int number) {
        const auto values = Octet<dimensions>(grid, number).load(fine);
        double sum = 0;
        FLUMEN_UNROLL
        for (int cell = 0; cell < 1 << dimensions; ++cell) sum += values[cell];
        coarse[number] = sum / (1 << dimensions);
    });
}

/// Linear, towards the nearer neighbour along each axis; at a level jump, along the slope on the other side.
template <int dimensions, int lanes>
void prolong(const PoissonGrid& grid, const double* from, double* x, bool adds) {
    using L = exec::Lanes<lanes>;
    const PoissonGrid coarse = grid.coarser();
    foreach_octet<lanes>("poisson.prolong", grid, [=] FLUMEN_DEVICE(int number) {
        const Octet<dimensions, lanes> octet(grid, number);
        typename Octet<dimensions, lanes>::Values values{};
        if (adds) values = octet.load(x);
        const auto centre = L::load(from + number);
        FLUMEN_UNROLL
        for (int face = 0; face < 2 * dimensions; ++face) {
            const int step = (2 * (face % 2) - 1) * (1 << coarse.shift * (face / 2));
            const Beside beside = grid.beside(octet.leaf, face);
            const int across = (grid.neighbor(octet.leaf, face) - octet.leaf) * (1 << coarse.cell_shift()) -
                               (coarse.edge() - 1) * step;
            const bool is_outer = octet.is_outer(face);
            const double* other = from + (number + (is_outer ? (is_same_level(beside) ? across : -step) : step));
            const auto rise_to = [&](auto there, auto here) {
                return !is_outer || is_same_level(beside)
                           ? there - here
                           : (beside == Beside::wall ? -toward_wall * here : here - there);
            };
            auto rise = face < 2 ? L::neighbors(centre, face) - centre : rise_to(L::load(other), centre);
            const int end = octet.end_lane(face % 2);
            if (face < 2) L::set(rise, end, rise_to(other[end], L::get(centre, end)));
            FLUMEN_UNROLL
            for (int cell = 0; cell < 1 << dimensions; ++cell)
                if ((cell >> face / 2 & 1) == face % 2) values[cell] += face < 2 ? 0.25 * rise + centre : 0.25 * rise;
        }
        octet.store(x, values);
    });
}

template <int dimensions, int lanes>
void smooth(const Equation& equation, double weight, const double* from, double* to) {
    foreach_octet<lanes>("poisson.smooth", equation.grid, [=] FLUMEN_DEVICE(int number) {
        const Octet<dimensions, lanes> octet(equation.grid, number);
        auto values = octet.load(from);
        const auto source = octet.load(equation.source);
        const auto row = octet.row(from, values);
        FLUMEN_UNROLL
        for (int cell = 0; cell < 1 << dimensions; ++cell)
            values[cell] += weight * (row.laplacian[cell] - (source[cell] - equation.offset)) *
                            exec::Lanes<lanes>::reciprocal(row.diagonal[cell]);
        octet.store(to, values);
    });
}

}  // namespace

PoissonGrid Poisson::grid_at(const Mesh& mesh, int depth) const {
    return {{mesh.tree().view(), mesh.geometry().block_shift - depth}, is_symmetric};
}

void Poisson::prepare(const Mesh& mesh) {
    if (std::exchange(revision_, mesh.revision()) == mesh.revision()) return;
    if (!nodes_) nodes_.emplace(mesh);
    nodes_->build(mesh);
    grids_.resize(static_cast<std::size_t>(mesh.geometry().block_shift) + 1);
    for (int depth = 0; depth < std::ssize(grids_); ++depth) {
        const int shift = grid_at(mesh, depth).cell_shift();
        grids_[depth].source.resize(static_cast<std::size_t>(mesh.blocks().count) << shift);
        for (auto* array : {&grids_[depth].solution, &grids_[depth].spare})
            array->resize(static_cast<std::size_t>(mesh.tree().count_with_foreign()) << shift);
    }
}

/// From the restricted residual in the second grid.
template <int dimensions>
void Poisson::correct(const Mesh& mesh, double offset) {
    const int last = mesh.geometry().block_shift - 1;
    for (int depth = 1; depth <= last; ++depth)
        restrict_source<dimensions>(grid_at(mesh, depth), grids_[depth].source.data(), grids_[depth + 1].source.data());
    nodes_->solve(mesh, grids_[last + 1].source.data(), grids_[last].solution.data());
    for (int depth = last; depth >= 0; --depth) {
        const Equation equation{grid_at(mesh, depth), grids_[depth].source.data(), depth == 0 ? offset : 0};
        double* now = grids_[depth].solution.data();
        double* next = grids_[depth].spare.data();
        with_lanes(equation.grid, [&](auto lanes) {
            if (depth < last)
                prolong<dimensions, lanes()>(equation.grid, grids_[depth + 1].solution.data(), now, depth == 0);
            for (int pass = 0; pass < smoothing_passes; ++pass, std::swap(now, next)) {
                share_skins(mesh, equation.grid.shift, now);
                smooth<dimensions, lanes()>(equation, smoothing_weight(pass, dimensions), now, next);
            }
        });
        share_skins(mesh, equation.grid.shift, now);
    }
}

template <int dimensions>
Poisson::Outcome Poisson::solve_in(const Mesh& mesh, const Goal& goal) {
    const Geometry& geometry = mesh.geometry();
    const double volume = static_cast<double>(geometry.root_count()) * geometry.block_cells() * geometry.cell_volume(0);
    const Equation equation{grid_at(mesh, 0), source(), goal.offset};
    share_skins(mesh, equation.grid.shift, solution());
    for (Outcome outcome{};; ++outcome.cycles) {
        with_lanes(equation.grid, [&](auto lanes) {
            find_residual<dimensions, lanes()>(equation, solution(), grids_[1].source.data(), sums_.start(3));
        });
        const auto squares = sums_.finish(mesh.ranks());
        const double size = std::sqrt(goal.squares > 0 ? goal.squares : squares[1]);
        const double rounding = 1e-15 * std::sqrt(squares[2]) + goal.noise * std::sqrt(volume);
        outcome.residual = size > 0 ? std::sqrt(squares[0]) / size : 0;
        if (outcome.cycles == 0) outcome.first_residual = outcome.residual;
        if (std::sqrt(squares[0]) <= larger(goal.tolerance * size, rounding)) return outcome;
        if (outcome.cycles == most_cycles || std::isnan(squares[0]))
            throw RunError("the potential has not converged: after {} cycles the residual is {:.3g} of the source",
                           outcome.cycles, std::sqrt(squares[0]) / size);
        correct<dimensions>(mesh, goal.offset);
    }
}

Poisson::Outcome Poisson::solve(const Mesh& mesh, const Goal& goal) {
    return mesh.geometry().dimensions == 3 ? solve_in<3>(mesh, goal) : solve_in<2>(mesh, goal);
}

}  // namespace flumen::amr
