#include "solvers/gk/fields/multigrid.hpp"

#include <algorithm>

#include "exec/for_each.hpp"
#include "solvers/gk/fields/multigrid_levels.hpp"

namespace flumen::gk {
namespace {

constexpr int sweeps = 2;                 // before and after the coarse correction
constexpr double over_relaxation = 1.15;  // Yavneh (1996)

struct Operator {
    const Int4* neighbours;
    const Real4* links;
    const double* diagonals;

    explicit Operator(const Multigrid::Level& level)
        : neighbours(level.neighbours.data()), links(level.links.data()), diagonals(level.diagonals.data()) {}

    FLUMEN_INLINE double operator()(const double* x, int cell) const {
        double sum = diagonals[cell] * x[cell];
        FLUMEN_UNROLL
        for (int s = 0; s < side::count; ++s) sum -= links[cell][s] * x[neighbours[cell][s]];
        return sum;
    }
};

void relax(const Multigrid::Level& level, bool forwards, const double* source, double* x) {
    const Operator matrix(level);
    const int colours = static_cast<int>(level.colour_starts.size()) - 1;
    for (int pass = 0; pass < sweeps * colours; ++pass) {
        const int colour = forwards ? pass % colours : colours - 1 - pass % colours;
        const int* cells = level.by_colour.data() + level.colour_starts[colour];
        exec::for_each(
            "gk.relax", level.colour_starts[colour + 1] - level.colour_starts[colour], [=] FLUMEN_DEVICE(int n) {
                const int cell = cells[n];
                const double diagonal = matrix.diagonals[cell];  // zero for a whole periodic plane with no mass
                if (diagonal > 0) x[cell] += over_relaxation * (source[cell] - matrix(x, cell)) / diagonal;
            });
    }
}

void restrict_residual(const Multigrid::Level& fine, const double* source, const double* x, Multigrid::Level& coarse) {
    const Operator matrix(fine);
    const Int4* children = coarse.children.data();
    double* sums = coarse.source.data();
    exec::for_each("gk.restrict", coarse.children.count(), [=] FLUMEN_DEVICE(int cell) {
        double sum = 0;
        for (const int child : children[cell].items)
            if (child >= 0) sum += source[child] - matrix(x, child);
        sums[cell] = sum;
    });
}

void add_correction(const Multigrid::Level& fine, const double* correction, double* x) {
    const int* parents = fine.parents.data();
    exec::for_each("gk.prolong", fine.parents.count(),
                   [=] FLUMEN_DEVICE(int cell) { x[cell] += correction[parents[cell]]; });
}

struct Couplings {
    Real4* links;
    Real4* leaks;
    double* masses;
    double* diagonals;

    explicit Couplings(Multigrid::Level& level)
        : links(level.links.data()),
          leaks(level.leaks.data()),
          masses(level.masses.data()),
          diagonals(level.diagonals.data()) {}

    FLUMEN_INLINE void set(int cell, const Real4& link, const Real4& leak, double mass) const {
        links[cell] = link;
        leaks[cell] = leak;
        masses[cell] = mass;
        for (int s = 0; s < side::count; ++s) mass += link[s] + leak[s];
        diagonals[cell] = mass;
    }
};

void coarsen(Multigrid::Level& fine_level, Multigrid::Level& coarse_level) {
    const Couplings fine(fine_level);
    const Couplings coarse(coarse_level);
    const Real4* shares = fine_level.shares.data();
    const Int4* children = coarse_level.children.data();
    exec::for_each("gk.coarsen", coarse_level.children.count(), [=] FLUMEN_DEVICE(int cell) {
        Real4 link{};
        Real4 leak{};
        double mass = 0;
        for (const int child : children[cell].items) {
            if (child < 0) continue;
            mass += fine.masses[child];
            for (int s = 0; s < side::count; ++s) {
                link[s] += shares[2 * child][s] * fine.links[child][s];
                leak[s] += shares[2 * child + 1][s] * fine.leaks[child][s];
            }
        }
        coarse.set(cell, link, leak, mass);
    });
}

}  // namespace

Multigrid::Multigrid(const Lattice& lattice, const std::vector<const Hierarchy*>& planes)
    : inverse_squares_{1 / (lattice.spacing.r * lattice.spacing.r), 1 / (lattice.spacing.z * lattice.spacing.z)} {
    for (const LevelTables& tables : level_tables(lattice, planes)) {
        Level& level = levels_.emplace_back();
        const std::size_t cells = tables.neighbours.size();
        level.neighbours.upload(tables.neighbours);
        level.children.upload(tables.children);
        level.parents.upload(tables.parents);
        level.shares.upload(tables.shares);
        std::vector<int> by_colour;
        level.colour_starts = {0};
        for (int colour = 0; by_colour.size() < cells; ++colour) {
            for (std::size_t cell = 0; cell < cells; ++cell)
                if (tables.colours[cell] == colour) by_colour.push_back(static_cast<int>(cell));
            level.colour_starts.push_back(static_cast<int>(by_colour.size()));
        }
        level.by_colour.upload(by_colour);
        for (auto* array : {&level.links, &level.leaks}) array->resize(cells);
        for (auto* array : {&level.masses, &level.diagonals}) array->resize(cells);
        if (levels_.size() == 1)
            level.open_sides.upload(tables.open_sides);
        else
            for (auto* array : {&level.source, &level.solution}) array->resize(cells);
    }
}

void Multigrid::set_coefficients(const double* c, const double* mass) {
    const Couplings first(levels_.front());
    const Int4* neighbours = levels_.front().neighbours.data();
    const int* open_sides = levels_.front().open_sides.data();
    const auto inverse_squares = inverse_squares_;
    exec::for_each("gk.couple", size(), [=] FLUMEN_DEVICE(int cell) {
        Real4 link{};
        Real4 leak{};
        for (int s = 0; s < side::count; ++s) {
            const int other = neighbours[cell][s];
            const double face = 0.5 * (c[cell] + c[other]) * inverse_squares[s / 2];
            link[s] = other != cell ? face : 0;
            leak[s] = (open_sides[cell] >> s & 1) != 0 ? face : 0;
        }
        first.set(cell, link, leak, mass[cell]);
    });
    for (std::size_t n = 1; n < levels_.size(); ++n) coarsen(levels_[n - 1], levels_[n]);
}

void Multigrid::apply(const double* x, double* result) const {
    const Operator matrix(levels_.front());
    exec::for_each("gk.field_operator", size(), [=] FLUMEN_DEVICE(int cell) { result[cell] = matrix(x, cell); });
}

void Multigrid::cycle(std::size_t level, const double* source, double* solution) {
    const Level& own = levels_[level];
    exec::fill_bytes(solution, 0, own.neighbours.size() * sizeof(double));
    relax(own, true, source, solution);
    if (level + 1 < levels_.size()) {
        Level& coarse = levels_[level + 1];
        restrict_residual(own, source, solution, coarse);
        cycle(level + 1, coarse.source.data(), coarse.solution.data());
        add_correction(own, coarse.solution.data(), solution);
    }
    relax(own, false, source, solution);
}

}  // namespace flumen::gk
