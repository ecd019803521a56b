// Solves ∇²x = b on the whole tree, with x = 0 at walls, by multigrid cycles that smooth only on the way up. The cells
// of all blocks are halved at once, down to one a block, and then the tree is cut back: see node_grids.hpp.
// Constant coefficients make a cycle several times cheaper than that of multigrid.hpp, which conduction needs.
#pragma once

#include <optional>
#include <vector>

#include "comm/exact_sum.hpp"
#include "solvers/amr/elliptic/node_grids.hpp"

namespace flumen::amr {

struct PoissonGrid;

/// Calls that take a mesh are collective. No result depends on the rank count.
class Poisson {
public:
    /// Numbers a cell that it holds.
    static constexpr double storage = 3.5;

    /// See `PoissonGrid`.
    bool is_symmetric = false;

    PoissonGrid grid_at(const Mesh& mesh, int depth = 0) const;
    /// Sizes the arrays for the mesh as it is now.
    void prepare(const Mesh& mesh);
    // A number a cell, in the order of the leaves. The second brings the first guess.
    double* source() { return grids_.front().source.data(); }
    double* solution() { return grids_.front().solution.data(); }

    struct Goal {
        double offset;     // is taken off the source
        double tolerance;  // of the residual's norm, over the source's
        double squares;    // if above zero, stands for the integral of the source's square
        double noise;      // that rounding may have left in the source's mean
    };
    struct Outcome {
        int cycles;
        double first_residual;  // over the source, as the next
        double residual;
    };
    /// Throws a RunError if it does not converge. Leaves the solution ready for `Octet::foreach_rise`.
    Outcome solve(const Mesh& mesh, const Goal& goal);

private:
    struct Grid {
        exec::Array<double> source, solution, spare;
    };

    template <int dimensions>
    Outcome solve_in(const Mesh& mesh, const Goal& goal);
    template <int dimensions>
    void correct(const Mesh& mesh, double offset);

    std::vector<Grid> grids_;  // the finest first
    std::optional<NodeGrids> nodes_;
    std::int64_t revision_ = -1;
    comm::ExactSums sums_;
};

}  // namespace flumen::amr
