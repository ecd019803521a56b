// One implicit system: its matrix, its solver, and a count of the work.
#pragma once

#include "linalg/planes/system_solver.hpp"
#include "solvers/edge/plasma/stage.hpp"

namespace flumen::edge {

/// The step can be tried again, shorter.
struct StepFailure : RunError {
    using RunError::RunError;
};

class System {
public:
    System(std::string name, const linalg::PlaneLayout& layout, const linalg::PlanePattern& pattern,
           const linalg::SolverChoice& choice)
        : name_(std::move(name)), matrix_(layout, pattern), solver_(linalg::SystemSolver::make(matrix_, choice)) {}

    const std::string& name() const { return name_; }
    double mean_iterations() const { return iterations_ / larger(solves_, 1.0); }

    Values mass() { return {matrix_.mass()}; }
    void fill(const Stage& stage) { matrix_.fill(stage.cell_coefficient.data); }

    /// For the right side in work::right_side. `x` brings the first guess.
    void solve(const Stage& stage, Values x) {
        if (stage.h > 3 * renewed_at_ || 3 * stage.h < renewed_at_) {
            solver_->drop_preconditioner();
            renewed_at_ = stage.h;
        }
        const auto outcome = solver_->solve(stage.work[work::right_side].data, x.data);
        iterations_ += outcome.iterations;
        ++solves_;
        if (!outcome.reached)
            throw StepFailure("the solve for {} did not converge: the relative residual is {:.3g} after {} iterations",
                              name_, outcome.residual, outcome.iterations);
    }

    /// Sets work::image to what flows out of each cell. An update with that conserves, whatever the solve's residual.
    void find_outflow(const Stage& stage, Values x) const {
        matrix_.apply_stencil(x.data, stage.work[work::image].data);
    }

private:
    std::string name_;
    linalg::PlaneMatrix matrix_;
    std::unique_ptr<linalg::SystemSolver> solver_;
    double renewed_at_ = 0;  // the step for which the preconditioner was last dropped
    double iterations_ = 0;
    double solves_ = 0;
};

}  // namespace flumen::edge
