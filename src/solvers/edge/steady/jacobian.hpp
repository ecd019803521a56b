// The Jacobian of equations on one plane, by finite differences, and its LU factors. Cells that no equation sees
// together have one colour, and are moved at once (Curtis, Powell and Reid 1974).
#pragma once

#include "linalg/direct/direct_solver.hpp"
#include "linalg/krylov/krylov.hpp"
#include "solvers/edge/mesh/grid.hpp"

namespace flumen::edge {

/// Vectors hold `width` values for each of this rank's cells. Every call is collective.
class Jacobian {
public:
    static constexpr double nudge = 1e-7;  // for unknowns of order 1

    /// An equation sees the cells within two sides of its own and, with `corners`, those that share a node with it.
    Jacobian(const Grid& grid, int width, bool corners);

    /// Of `equations`, at zero.
    void factor(const linalg::Operator& equations);
    void solve(const double* b, double* x);

private:
    const Grid& grid_;
    int width_;
    int colours_ = 0;
    exec::Array<int> colour_;  // of each cell
    exec::Array<int> starts_;  // of each cell's blocks
    exec::Array<int> blocks_;  // for each cell and colour, the place among those, or -1
    exec::Array<double> values_;
    exec::Array<double> moved_;
    exec::Array<double> at_zero_;
    exec::Array<double> result_;
    exec::Array<double> whole_side_;
    exec::Array<double> whole_solution_;
    std::unique_ptr<linalg::DirectSolver> factors_;
};

}  // namespace flumen::edge
