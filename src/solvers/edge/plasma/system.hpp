// One implicit system: its matrix, its solver, and a count of the work.
#pragma once

#include "linalg/planes/corrections.hpp"
#include "linalg/planes/system_solver.hpp"
#include "solvers/edge/plasma/stage.hpp"

namespace flumen::edge {

/// The step can be tried again, shorter.
struct StepFailure : RunError {
    using RunError::RunError;
};

class System {
public:
    /// So many `corrections` of the last solves improve each first guess.
    System(std::string name, const linalg::PlaneLayout& layout, const linalg::Stencil& stencil,
           const double* coefficients, const linalg::SolverChoice& choice, int corrections)
        : name_(std::move(name)),
          matrix_(layout, stencil, coefficients),
          corrections_(matrix_, corrections),
          solver_(linalg::SystemSolver::make(matrix_, choice)) {}

    const std::string& name() const { return name_; }
    double mean_iterations() const { return iterations_ / larger(solves_, 1.0); }

    Values mass() { return {matrix_.mass()}; }

    /// For the right side in work::right_side. `x` brings the first guess.
    void solve(const Stage& stage, Values x) { solve(stage, x, stage.work[work::right_side]); }
    void solve(const Stage& stage, Values x, Values right_side) {
        if (stage.evaluates) return;
        if (stage.h > 3 * renewed_at_ || 3 * stage.h < renewed_at_) {
            solver_->drop_preconditioner();
            renewed_at_ = stage.h;
        }
        corrections_.improve(right_side.data, x.data);
        const auto outcome = solver_->solve(right_side.data, x.data);
        outcome.reached ? corrections_.keep(x.data) : corrections_.forget();
        iterations_ += outcome.iterations;
        ++solves_;
        if (!outcome.reached)
            throw StepFailure("the solve for {} did not converge: the relative residual is {:.3g} after {} iterations",
                              name_, outcome.residual, outcome.iterations);
    }

    /// Sets work::image to what flows out of each cell. An update with that conserves, whatever the solve's residual.
    void find_outflow(const Stage& stage, Values x) const {
        matrix_.multiply({.x = x.data, .result = stage.work[work::image].data, .mass_weight = 0});
    }

private:
    std::string name_;
    linalg::PlaneMatrix matrix_;
    linalg::Corrections corrections_;
    std::unique_ptr<linalg::SystemSolver> solver_;
    double renewed_at_ = 0;  // the step for which the preconditioner was last dropped
    double iterations_ = 0;
    double solves_ = 0;
};

}  // namespace flumen::edge
