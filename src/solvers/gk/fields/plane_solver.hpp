// Solves (mass - div(c grad)) x = source on every plane at once. Ranks that hold the same planes deal them out.
#pragma once

#include <optional>

#include "comm/exchange.hpp"
#include "linalg/krylov/krylov.hpp"
#include "solvers/gk/fields/multigrid.hpp"
#include "solvers/gk/fields/surface_average.hpp"
#include "solvers/gk/mesh/mesh.hpp"

namespace flumen::gk {

/// Arrays of [plane][point].
struct PlaneProblem {
    const double* c = nullptr;
    const double* mass = nullptr;  // or null
    const double* source = nullptr;
    bool spares_average = false;  // the mass, which must never change, acts only on x less its flux-surface average
    bool is_closed = false;       // nothing flows through the boundary, beyond which x is otherwise zero
    bool finds_change = false;    // the result is x less its guess, so that the tolerance is relative to that
};

class PlaneSolver {
public:
    PlaneSolver(const Mesh& mesh, double tolerance, int most_iterations);

    /// Collective. `x` brings the guess. Its other points than the active ones may be set to zero.
    /// Where a constant would solve the problem without a source, the source's mean is dropped, and x has none.
    linalg::Convergence solve(const PlaneProblem& problem, double* x);
    /// Collective. Fixes the preconditioner's part for `spares_average`; call it before such a solve.
    void prepare_average(const PlaneProblem& problem);

    void gather(const PlaneProblem& problem, const double* x);
    void remove_mean(double* vector, bool of_each_plane);

private:
    void apply(bool spares_average, const double* x, double* result);

    const Mesh& mesh_;
    Range dealt_;  // among the rank's planes
    Multigrid multigrid_;
    linalg::Krylov krylov_;
    linalg::Tolerance tolerance_;
    comm::Exchange exchange_;
    comm::ExactSums sums_;
    std::optional<SurfaceAverage> average_;
    exec::Array<Int2> spots_;  // of each cell: its index, and that in the mesh's tables
    exec::Array<double> c_;
    exec::Array<double> mass_;
    exec::Array<double> source_;
    exec::Array<double> x_;
    exec::Array<double> image_;  // of the guess, for `finds_change`
};

}  // namespace flumen::gk
