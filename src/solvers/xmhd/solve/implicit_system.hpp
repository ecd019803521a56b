// A Jacobian that is solved by GMRES, with LU factors as the preconditioner. Every call is collective.
#pragma once

#include <optional>
#include <string>

#include "linalg/krylov/krylov.hpp"
#include "solvers/xmhd/assembly/assembler.hpp"
#include "solvers/xmhd/solve/vectors.hpp"

namespace flumen::xmhd {

class ImplicitSystem {
public:
    virtual ~ImplicitSystem() = default;

    /// Assembles the matrix to solve with.
    virtual void set(const State& state, Weights weights) = 0;
    /// To `tolerance` or round-off in the true residual. Throws a RunError if that is not reached.
    virtual void solve_whole(const Vector& b, Vector& x, double tolerance) = 0;
    /// Otherwise old factors serve, until their extra iterations have cost as much as new ones.
    void factor();
    /// With fresh factors.
    void limit_iterations(int most) { effort_.most_iterations = most; }

    int factorisations() const { return factorisations_; }
    int iterations() const { return iterations_; }
    /// Of one solve.
    int most_iterations() const { return most_iterations_; }

protected:
    struct Effort {
        /// About what a factorisation costs, in iterations. It is not measured, so that no run depends on the clock.
        int factors;
        int most_iterations;  // with fresh factors
        int restart;
        bool is_exact;  // whether fresh factors are those of the matrix itself
    };

    /// `name` opens its errors. The `sharers` each have a part of its vectors.
    ImplicitSystem(std::string name, Effort effort, const comm::Communicator& sharers)
        : name_(std::move(name)), effort_(effort), sharers_(sharers) {}

    /// Of the vectors that the next four take.
    void solve(const Vector& b, Vector& x, double tolerance);
    /// The matrix is scaled on both sides, to a diagonal of size 1 when it was last factored.
    virtual void scale(const Vector& from, Vector& to) const = 0;
    /// With `sizes_only`, of the absolute values.
    virtual void apply(const double* x, double* result, bool sizes_only) = 0;
    virtual void precondition(const double* b, double* x) = 0;
    virtual void find_factors() = 0;

    void note_new_matrix() { factors_ = std::min(factors_, Factors::old); }
    void require_finite(const Vector& diagonal) const;

private:
    linalg::Convergence iterate(const Vector& b, Vector& x, double tolerance);

    std::string name_;
    Effort effort_;
    comm::Communicator sharers_;
    std::optional<linalg::Krylov> krylov_;
    Vector side_;
    Vector sizes_;

    enum class Factors : int { useless, old, fresh } factors_ = Factors::useless;
    int fewest_iterations_ = 0;  // with these factors, once old
    int last_iterations_ = 0;
    int extra_iterations_ = 0;
    int factorisations_ = 0;
    int iterations_ = 0;
    int most_iterations_ = 0;
};

}  // namespace flumen::xmhd
