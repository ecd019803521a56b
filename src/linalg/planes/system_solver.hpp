// Solvers for a PlaneMatrix, chosen by name. All are conjugate gradients with the same test of convergence.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "linalg/krylov/krylov.hpp"
#include "linalg/planes/matrix.hpp"

namespace flumen::linalg {

struct SolverChoice {
    std::string method = "native";
    Tolerance tolerance{};
    bool is_elliptic = false;  // the mass is too small to help
    std::string petsc_options{};
    bool is_constant = false;  // the matrix, from the first solve on
};

class SystemSolver {
public:
    /// Those that this build has, and those that any can have.
    static std::vector<std::string> available_methods();
    static std::vector<std::string> methods() { return {"native", "gamg", "boomeramg"}; }
    static std::unique_ptr<SystemSolver> make(const PlaneMatrix& matrix, const SolverChoice& choice);

    virtual ~SystemSolver() = default;
    /// Collective, with the matrix's present values. `x` brings the first guess, and has room for ghosts.
    virtual Convergence solve(const double* b, double* x) = 0;
    /// For a matrix that has changed its scale. The error is measured through the preconditioner, so a stale one hides
    /// it.
    virtual void drop_preconditioner() = 0;
};

/// Says when a preconditioner has grown so stale that the extra iterations have cost as much as a new one.
class Staleness {
public:
    explicit Staleness(int cost_in_iterations) : cost_(cost_in_iterations), wasted_(cost_in_iterations) {}

    bool calls_for_renewal() const { return wasted_ >= cost_; }
    bool is_fresh() const { return fewest_ < 0; }
    /// The iterations after which a solve should stop and renew it.
    int patience() const { return fewest_ + cost_ - wasted_; }

    void renewed() {
        wasted_ = 0;
        fewest_ = -1;
    }
    void record(int iterations) {
        fewest_ = is_fresh() ? iterations : smaller(fewest_, iterations);
        wasted_ += iterations - fewest_;
    }

private:
    int cost_;
    int wasted_;
    int fewest_ = -1;
};

/// Only in a build with PETSc.
std::unique_ptr<SystemSolver> make_petsc_solver(const PlaneMatrix& matrix, const SolverChoice& choice);

}  // namespace flumen::linalg
