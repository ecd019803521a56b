#include "linalg/planes/system_solver.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "exec/timers.hpp"
#include "linalg/planes/conjugate_gradients.hpp"
#include "linalg/planes/mode_preconditioner.hpp"

namespace flumen::linalg {
namespace {

/// Starts with the diagonal as the preconditioner, which is enough for short steps, and then turns to the modes.
class NativeSolver : public SystemSolver {
public:
    NativeSolver(const PlaneMatrix& matrix, const SolverChoice& choice)
        : matrix_(matrix),
          choice_(choice),
          chains_(ModeChains::find(matrix)),
          iterations_(matrix),
          diagonal_(matrix.layout().size()) {}

    Convergence solve(const double* b, double* x) override {
        // An iteration with the modes costs about eight with the diagonal, or four on chains. In one plane it is exact.
        const int most_diagonal_iterations = matrix_.layout().planes() > 1 ? (chains_ ? 10 : 60) : (chains_ ? 0 : 20);
        const int most = choice_.tolerance.most_iterations;
        int spent = 0;
        const auto iterate = [&](const Operator& preconditioner, int limit) {
            Tolerance tolerance = choice_.tolerance;
            tolerance.most_iterations = std::min(limit, most - spent);
            Convergence outcome = iterations_.solve(preconditioner, diagonal_.data(), b, x, tolerance);
            outcome.iterations = spent += outcome.iterations;
            return outcome;
        };
        const auto is_final = [&](const Convergence& outcome) {
            return outcome.reached || spent >= most || std::isnan(outcome.residual);
        };

        if (!choice_.is_constant || !has_solved_) matrix_.find_diagonal(diagonal_.data());
        has_solved_ = true;
        if (!modes_ && !choice_.is_elliptic && most_diagonal_iterations > 0) {
            const auto outcome = iterate({}, most_diagonal_iterations);
            if (is_final(outcome)) return outcome;
        }
        if (!modes_) modes_.emplace(matrix_, diagonal_.data(), !choice_.is_elliptic, chains_);
        for (;;) {
            if (chains_ || staleness_.calls_for_renewal()) {
                const exec::Phase phase("factorisation");
                modes_->factor();
                staleness_.renewed();
            } else {
                modes_->follow_diagonal();
            }
            const int before = spent;
            const auto outcome = iterate([&](const double* v, double* result) { modes_->apply(v, result); },
                                         staleness_.is_fresh() ? most : staleness_.patience());
            staleness_.record(spent - before);
            if (outcome.reached) return outcome;
            staleness_ = Staleness(factorisation_cost);
            if (is_final(outcome)) return outcome;
        }
    }

    void drop_preconditioner() override { staleness_ = Staleness(factorisation_cost); }

private:
    static constexpr int factorisation_cost = 30;

    const PlaneMatrix& matrix_;
    SolverChoice choice_;
    std::optional<std::vector<int>> chains_;
    ConjugateGradients iterations_;
    exec::Array<double> diagonal_;
    bool has_solved_ = false;
    std::optional<ModePreconditioner> modes_;
    Staleness staleness_{factorisation_cost};
};

}  // namespace

std::vector<std::string> SystemSolver::available_methods() {
#ifdef FLUMEN_PETSC
    return methods();
#else
    return {"native"};
#endif
}

std::unique_ptr<SystemSolver> SystemSolver::make(const PlaneMatrix& matrix, const SolverChoice& choice) {
#ifdef FLUMEN_PETSC
    if (choice.method != "native") return make_petsc_solver(matrix, choice);
#endif
    return std::make_unique<NativeSolver>(matrix, choice);
}

}  // namespace flumen::linalg
