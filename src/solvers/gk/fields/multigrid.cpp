#include "solvers/gk/fields/multigrid.hpp"

#include <algorithm>
#include <span>

#include "exec/for_each_large_tile.hpp"
#include "solvers/gk/fields/multigrid_levels.hpp"

namespace flumen::gk {
namespace {

constexpr int sweeps = 2;                 // before and after the coarse correction
constexpr double over_relaxation = 1.15;  // Yavneh (1996)

/// From the first level with no more cells than this, one team does the rest of a cycle. Launches would take longer.
constexpr int team_cells = 2048;
constexpr int team_levels = 14;

using LevelView = Multigrid::LevelView;

FLUMEN_INLINE double apply_at(const LevelView& level, const double* x, int cell) {
    double sum = level.diagonals[cell] * x[cell];
    FLUMEN_UNROLL
    for (int s = 0; s < side::count; ++s) sum -= level.links[cell][s] * x[level.neighbours[cell][s]];
    return sum;
}

// The steps of a cycle, for one cell.

FLUMEN_INLINE void relax(const LevelView& level, int colour, int n) {
    const int cell = level.by_colour[level.colour_starts[colour] + n];
    const double diagonal = level.diagonals[cell];  // zero for a whole periodic plane with no mass
    if (diagonal > 0)
        level.solution[cell] +=
            over_relaxation * (level.source[cell] - apply_at(level, level.solution, cell)) / diagonal;
}

FLUMEN_INLINE void restrict_residual(const LevelView& fine, const LevelView& coarse, int cell) {
    double sum = 0;
    for (const int child : coarse.children[cell].items)
        if (child >= 0) sum += fine.source[child] - apply_at(fine, fine.solution, child);
    coarse.source[cell] = sum;
    coarse.solution[cell] = 0;
}

FLUMEN_INLINE void add_correction(const LevelView& fine, const LevelView& coarse, int cell) {
    fine.solution[cell] += coarse.solution[fine.parents[cell]];
}

void smooth(const LevelView& level, bool forwards) {
    for (int pass = 0; pass < sweeps * level.colours; ++pass) {
        const int colour = level.colour_of(pass, forwards);
        exec::for_each("gk.relax", level.cells_of(colour), [=] FLUMEN_DEVICE(int n) { relax(level, colour, n); });
    }
}

void cycle_in_one_team(const LevelView& first, std::span<const LevelView> coarser) {
    Vec<LevelView, team_levels> levels{first};
    std::ranges::copy(coarser, levels.items + 1);
    const int count = static_cast<int>(coarser.size());
    exec::for_each_large_tile<1024>(
        "gk.coarse_cycle", 1, {0, first.cells / 2 + 1}, [=] FLUMEN_DEVICE(const exec::Team& team) {
            const auto share = [&](int cells, const auto& body) {
                team.for_each(cells, body);
                team.barrier();
            };
            const auto smooth_level = [&](const LevelView& own, bool forwards) {
                for (int pass = 0; pass < sweeps * own.colours; ++pass) {
                    const int colour = own.colour_of(pass, forwards);
                    share(own.cells_of(colour), [&](int n) { relax(own, colour, n); });
                }
            };
            for (int n = 0; n <= count; ++n) {
                smooth_level(levels[n], true);
                if (n < count)
                    share(levels[n + 1].cells, [&](int cell) { restrict_residual(levels[n], levels[n + 1], cell); });
            }
            for (int n = count; n >= 0; --n) {
                if (n < count)
                    share(levels[n].cells, [&](int cell) { add_correction(levels[n], levels[n + 1], cell); });
                smooth_level(levels[n], false);
            }
        });
}

/// `own` starts with a solution of zero.
void cycle(const LevelView& own, std::span<const LevelView> coarser) {
    if ((own.cells <= team_cells && coarser.size() < team_levels) || coarser.empty())
        return cycle_in_one_team(own, coarser);
    const LevelView coarse = coarser.front();
    smooth(own, true);
    exec::for_each("gk.restrict", coarse.cells, [=] FLUMEN_DEVICE(int cell) { restrict_residual(own, coarse, cell); });
    cycle(coarse, coarser.subspan(1));
    exec::for_each("gk.prolong", own.cells, [=] FLUMEN_DEVICE(int cell) { add_correction(own, coarse, cell); });
    smooth(own, false);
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
        LevelView& view = views_.emplace_back();
        for (; by_colour.size() < cells; ++view.colours) {
            for (std::size_t cell = 0; cell < cells; ++cell)
                if (tables.colours[cell] == view.colours) by_colour.push_back(static_cast<int>(cell));
            view.colour_starts[view.colours + 1] = static_cast<int>(by_colour.size());
        }
        level.by_colour.upload(by_colour);
        for (auto* array : {&level.links, &level.leaks}) array->resize(cells);
        for (auto* array : {&level.masses, &level.diagonals}) array->resize(cells);
        if (levels_.size() == 1)
            level.open_sides.upload(tables.open_sides);
        else
            for (auto* array : {&level.source, &level.solution}) array->resize(cells);
        view = {static_cast<int>(cells), view.colours,          view.colour_starts,   level.by_colour.data(),
                level.neighbours.data(), level.children.data(), level.parents.data(), level.links.data(),
                level.diagonals.data(),  level.source.data(),   level.solution.data()};
    }
}

void Multigrid::set_coefficients(const double* c, const double* mass, bool is_closed) {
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
            leak[s] = !is_closed && (open_sides[cell] >> s & 1) != 0 ? face : 0;
        }
        first.set(cell, link, leak, mass[cell]);
    });
    for (std::size_t n = 1; n < levels_.size(); ++n) coarsen(levels_[n - 1], levels_[n]);
}

void Multigrid::apply(const double* x, double* result) const {
    const LevelView level = views_.front();
    exec::for_each("gk.field_operator", size(),
                   [=] FLUMEN_DEVICE(int cell) { result[cell] = apply_at(level, x, cell); });
}

void Multigrid::precondition(const double* residual, double* result) {
    LevelView first = views_.front();
    first.source = const_cast<double*>(residual);  // only coarser levels get theirs written
    first.solution = result;
    exec::fill_bytes(result, 0, size() * sizeof(double));
    cycle(first, std::span(views_).subspan(1));
}

}  // namespace flumen::gk
