#include "solvers/amr/elliptic/multigrid.hpp"

#include <cmath>

#include "exec/algorithms.hpp"
#include "solvers/amr/elliptic/ghosts.hpp"

namespace flumen::amr {
namespace {

constexpr int most_cycles = 100;
constexpr int most_coarse_steps = 2000;
constexpr int smoothing_passes = 2;

AtJumps jumps_at(int depth) { return depth == 0 ? AtJumps::sloped : AtJumps::weighted; }

FLUMEN_INLINE Int3 child_of(const Int3& at, int child) {
    return {2 * at[0] + (child & 1), 2 * at[1] + (child >> 1 & 1), 2 * at[2] + (child >> 2)};
}

/// The ghosts must be those of k. The fine faces that share a coarse one all get the same conductance.
void set_finest(const GridView& grid, const double* c, const double* k) {
    foreach_unknown("multigrid.set", grid, [=] FLUMEN_DEVICE(int leaf, const Int3& at, int index) {
        const int level = grid.tree.leaves[leaf].key.level;
        const double volume = grid.tree.geometry.cell_volume(level);
        const Real3 inverse_spacing = grid.tree.geometry.inverse_spacing(level);
        grid.mass[index] = c[index] * volume;
        FLUMEN_UNROLL
        for (int face = 0; face < face_count; ++face) {
            const int axis = face / 2;
            const bool is_outer = grid.is_outer(face, at);
            if (axis == grid.dimensions() || (face % 2 == 1 && !is_outer)) continue;
            const Beside beside = is_outer ? grid.beside(leaf, face) : Beside::local;
            double own = k[index];
            if (beside == Beside::coarser) {
                const double* first = grid.skins + grid.in_skin(leaf, face, grid.place(axis, at) & ~(1 | grid.edge()));
                const int row = grid.dimensions() == 3 ? grid.edge() : 0;
                own = 0.25 * (first[0] + first[1] + first[row] + first[row + 1]);
            }
            const double mean = beside == Beside::wall ? own : 0.5 * (own + grid.beyond(k, leaf, face, at));
            grid.conductance(leaf, face, at) = mean * volume * inverse_spacing[axis] * inverse_spacing[axis] /
                                               (is_outer ? grid.distance(leaf, face) : 1);
        }
    });
}

void coarsen(const GridView& fine, const GridView& coarse) {
    foreach_unknown("multigrid.coarsen", coarse, [=] FLUMEN_DEVICE(int leaf, const Int3& at, int index) {
        const int children = fine.tree.geometry.children();
        coarse.mass[index] = 0;
        for (int child = 0; child < children; ++child)
            coarse.mass[index] += fine.mass[fine.index(leaf, child_of(at, child))];
        FLUMEN_UNROLL
        for (int face = 0; face < face_count; ++face) {
            if (face / 2 == fine.dimensions() || (face % 2 == 1 && !coarse.is_outer(face, at))) continue;
            double sum = 0;
            for (int child = 0; child < children; ++child)
                if ((child >> face / 2 & 1) == face % 2) sum += fine.conductance(leaf, face, child_of(at, child));
            coarse.conductance(leaf, face, at) = 0.5 * sum;
        }
    });
}

/// Red-black Gauss-Seidel within each leaf, with the ghosts held.
void smooth(const GridView& grid, const double* b, double* x, int first_colour) {
    exec::for_each_tile("multigrid.smooth", grid.tree.count, [=] FLUMEN_DEVICE(const exec::Team& team) {
        for (int colour = first_colour; colour < first_colour + 2; ++colour) {
            team.for_each(grid.cells() / 2, [&](int pair) {
                Int3 at = grid.at(2 * pair);
                at[0] += (at[1] + at[2] + colour) & 1;
                const int index = grid.index(team.tile, at);
                const GridView::Row row = grid.row(x, team.tile, at);
                x[index] += (b[index] - row.product) * exec::reciprocal(row.diagonal);
            });
            team.barrier();
        }
    });
}

void restrict_residual(const GridView& fine, const double* b, const double* x, const GridView& coarse, double* to) {
    foreach_unknown("multigrid.restrict", coarse, [=] FLUMEN_DEVICE(int leaf, const Int3& at, int index) {
        double sum = 0;
        for (int child = 0; child < fine.tree.geometry.children(); ++child) {
            const Int3 cell = child_of(at, child);
            sum += b[fine.index(leaf, cell)] - fine.row(x, leaf, cell).product;
        }
        to[index] = sum;
    });
}

/// Linear, towards the nearer neighbour along each axis.
void add_prolonged(const GridView& coarse, const double* from, const GridView& fine, double* x) {
    foreach_unknown("multigrid.prolong", fine, [=] FLUMEN_DEVICE(int leaf, const Int3& at, int index) {
        const Int3 parent{at[0] >> 1, at[1] >> 1, at[2] >> 1};
        const double centre = from[coarse.index(leaf, parent)];
        double value = centre;
        FLUMEN_UNROLL
        for (int face = 0; face < face_count; ++face) {
            if (face / 2 == fine.dimensions() || (at[face / 2] & 1) != face % 2) continue;
            const double share = coarse.is_outer(face, parent) ? 0.25 / coarse.distance(leaf, face) : 0.25;
            value += share * (coarse.beyond(from, leaf, face, parent) - centre);
        }
        x[index] += value;
    });
}

/// The sums of what `body(leaf, at, index)` returns: the same bits on any rank count.
template <int N, class Body>
std::vector<double> sum_unknowns(const Mesh& mesh, const GridView& grid, comm::ExactSums& storage, const Body& body) {
    const comm::ExactSumView sums = storage.start(N);
    if (grid.shift == 0) {
        foreach_unknown("multigrid.sum", grid, [=] FLUMEN_DEVICE(int leaf, const Int3& at, int index) {
            const Vec<double, N> terms = body(leaf, at, index);
            for (int n = 0; n < N; ++n) sums.add(n, terms[n], leaf);
        });
        return storage.finish(mesh.ranks());
    }
    exec::for_each_tile("multigrid.sum", grid.tree.count, [=] FLUMEN_DEVICE(const exec::Team& team) {
        Vec<double, N> own{};
        team.for_each(grid.cells(), [&](int number) {
            const Vec<double, N> terms = body(team.tile, grid.at(number), team.tile * grid.cells() + number);
            FLUMEN_UNROLL
            for (int n = 0; n < N; ++n) own[n] += terms[n];
        });
        FLUMEN_UNROLL
        for (int n = 0; n < N; ++n) team.merge_sum(own[n], [&](double part) { sums.add(n, part, team.tile); });
    });
    return storage.finish(mesh.ranks());
}

struct Descent {
    GridView grid;
    const double* correction;
    double* direction;
    double* product;  // of the matrix and the direction
    double* image;    // and of the correction
    double* residual;
    double* x;

    /// With the last direction p: z·Az, z·Ap, p·Az and z·r.
    std::vector<double> measure(const Mesh& mesh, comm::ExactSums& sums, bool is_first) const {
        const Descent at = *this;
        return sum_unknowns<4>(mesh, grid, sums, [=] FLUMEN_DEVICE(int leaf, const Int3& cell, int i) {
            const double z = at.correction[i];
            const double image = at.image[i] = at.grid.row(at.correction, leaf, cell).product;
            return Vec<double, 4>{z * image, is_first ? 0 : z * at.product[i], is_first ? 0 : at.direction[i] * image,
                                  z * at.residual[i]};
        });
    }

    void move(double kept, double length) const {
        const Descent at = *this;
        exec::for_each("multigrid.descend", std::int64_t{grid.tree.count} * grid.cells(),
                       [=] FLUMEN_DEVICE(std::int64_t i) {
                           at.direction[i] = at.correction[i] + (kept != 0 ? kept * at.direction[i] : 0);
                           at.product[i] = at.image[i] + (kept != 0 ? kept * at.product[i] : 0);
                           at.x[i] += length * at.direction[i];
                           at.residual[i] -= length * at.product[i];
                       });
    }
};

void divide_by_diagonal(const GridView& grid, const double* from, double* to) {
    foreach_unknown("multigrid.jacobi", grid, [=] FLUMEN_DEVICE(int leaf, const Int3& at, int index) {
        double diagonal = grid.mass[index];
        for (int face = 0; face < 2 * grid.dimensions(); ++face) diagonal += grid.conductance(leaf, face, at);
        to[index] = from[index] / diagonal;
    });
}

/// Infinite if a value is NaN.
double largest_size(const Mesh& mesh, const GridView& grid, const double* x, exec::Array<double>& storage) {
    storage.assign_bytes(static_cast<std::size_t>(grid.tree.count), 0);
    double* largest = storage.data();
    exec::for_each_tile("multigrid.largest", grid.tree.count, [=] FLUMEN_DEVICE(const exec::Team& team) {
        double own = 0;
        team.for_each(grid.cells(), [&](int number) {
            const double size = std::fabs(x[team.tile * grid.cells() + number]);
            own = larger(own, size < exec::infinity ? size : exec::infinity);
        });
        team.merge_max(largest + team.tile, own);
    });
    return mesh.ranks().max(exec::largest(storage));
}

}  // namespace

GridView Multigrid::view(const Mesh& mesh, int depth) {
    Grid& grid = grids_[depth];
    return {{mesh.tree().view(), mesh.geometry().block_shift - depth},
            grid.mass.data(),
            grid.conductances.data(),
            grid.skins.data(),
            grid.weights.data(),
            grid.ghosts.data(),
            fixed_};
}

void Multigrid::set(const Mesh& mesh, const double* c, const double* k, const Vec<bool, face_count>& fixed) {
    fixed_ = fixed;
    grids_.resize(static_cast<std::size_t>(mesh.geometry().block_shift) + 1);
    const auto leaves = static_cast<std::size_t>(mesh.blocks().count);
    for (int depth = 0; depth < std::ssize(grids_); ++depth) {
        Grid& grid = grids_[depth];
        const GridView shape = view(mesh, depth);
        for (auto* array : {&grid.mass, &grid.b, &grid.x}) array->resize(leaves * shape.cells());
        grid.conductances.resize(leaves * shape.dimensions() * (shape.cells() + shape.face_cells()));
        grid.ghosts.resize(leaves * shape.skin_cells());
        grid.skins.resize(static_cast<std::size_t>(mesh.tree().count_with_foreign()) * shape.skin_cells());
        if (depth == 0) {
            fill_ghosts(mesh, view(mesh), k, AtJumps::plain);
            set_finest(view(mesh), c, k);
            continue;
        }
        grid.weights.resize(grid.skins.size());
        coarsen(view(mesh, depth - 1), view(mesh, depth));
        share_weights(mesh, view(mesh, depth));
    }
    for (auto* array : {&outer_.direction, &outer_.product, &outer_.image}) array->resize(grids_.front().x.size());
    for (auto* array : {&inner_.direction, &inner_.product, &inner_.image, &scaled_}) array->resize(leaves);
}

double Multigrid::descend(const Mesh& mesh, int depth, Search& search, const double* correction, double* residual,
                          double* x, Conjugation& step) {
    const Descent descent{
        view(mesh, depth), correction, search.direction.data(), search.product.data(), search.image.data(),
        residual,          x};
    fill_ghosts(mesh, descent.grid, correction, jumps_at(depth));
    const auto sums = descent.measure(mesh, sums_, step.curvature == 0);
    if (!step.turn(sums)) return 0;
    descent.move(step.kept, step.length);
    return std::fabs(sums[3]);
}

void Multigrid::solve_coarsest(const Mesh& mesh) {
    const int depth = static_cast<int>(grids_.size()) - 1;
    Grid& grid = grids_.back();
    Conjugation conjugation;
    double first = 0;
    for (int step = 0; step < most_coarse_steps; ++step) {
        divide_by_diagonal(view(mesh, depth), grid.b.data(), scaled_.data());
        const double size = descend(mesh, depth, inner_, scaled_.data(), grid.b.data(), grid.x.data(), conjugation);
        first = larger(first, size);
        if (!(size > 1e-4 * first)) return;
    }
}

void Multigrid::cycle(const Mesh& mesh, int depth) {
    Grid& arrays = grids_[depth];
    arrays.x.assign_bytes(arrays.x.size(), 0);
    const GridView grid = view(mesh, depth);
    if (grid.shift == 0) return solve_coarsest(mesh);
    const double* b = arrays.b.data();
    double* x = arrays.x.data();
    arrays.ghosts.assign_bytes(arrays.ghosts.size(), 0);
    for (int pass = 0; pass < smoothing_passes; ++pass) {
        smooth(grid, b, x, 0);
        fill_ghosts(mesh, grid, x, jumps_at(depth));
    }
    const GridView coarse = view(mesh, depth + 1);
    restrict_residual(grid, b, x, coarse, grids_[depth + 1].b.data());
    cycle(mesh, depth + 1);
    fill_ghosts(mesh, coarse, grids_[depth + 1].x.data(), AtJumps::weighted);
    add_prolonged(coarse, grids_[depth + 1].x.data(), grid, x);
    for (int pass = 0; pass < smoothing_passes; ++pass) {
        fill_ghosts(mesh, grid, x, jumps_at(depth));
        smooth(grid, b, x, 1);
    }
}

Multigrid::Outcome Multigrid::solve(const Mesh& mesh, const double* b, double* x, double relative, double absolute) {
    const GridView grid = view(mesh);
    double* residual = grids_[0].b.data();
    const double* correction = grids_[0].x.data();
    fill_ghosts(mesh, grid, x, AtJumps::sloped);
    foreach_unknown("multigrid.residual", grid, [=] FLUMEN_DEVICE(int leaf, const Int3& at, int index) {
        residual[index] = b[index] - grid.row(x, leaf, at).product;
    });
    Outcome outcome{};
    Conjugation conjugation;
    while (!outcome.converged && outcome.cycles < most_cycles) {
        cycle(mesh, 0);
        const double size = largest_size(mesh, grid, correction, largest_);
        if (outcome.cycles++ == 0) outcome.first_correction = size;
        if (size == exec::infinity) break;
        descend(mesh, 0, outer_, correction, residual, x, conjugation);
        outcome.converged = size <= larger(absolute, relative * outcome.first_correction);
    }
    return outcome;
}

}  // namespace flumen::amr
