// The Jacobian of an axisymmetric space or of one harmonic, over the free unknowns, and its solution.
//
// A packed vector holds only the free unknowns, with real and imaginary parts in turn. Every call is collective.
#pragma once

#include <memory>
#include <string>

#include "linalg/direct/direct_solver.hpp"
#include "linalg/krylov/krylov.hpp"
#include "solvers/xmhd/assembly/assembler.hpp"
#include "solvers/xmhd/solve/constraints.hpp"
#include "solvers/xmhd/solve/vectors.hpp"

namespace flumen::xmhd {

class LinearSystem {
public:
    /// `name` opens its errors.
    LinearSystem(Assembler& assembler, const Constraints& constraints, std::string name);

    std::size_t packed_size() const { return free_.size() * parts_; }
    void pack(const Vector& whole, Vector& packed) const;
    /// The unknowns that are not free become zero.
    void unpack(const Vector& packed, Vector& whole) const;

    /// The entries of a Jacobian, for `multiply` and `set`.
    void assemble(const State& state, Weights weights, Vector& entries);
    void multiply(const Vector& entries, const double* x, double* result, bool sizes_only = false) const;

    /// Assembles the matrix to solve with.
    void set(const State& state, Weights weights);
    /// Or makes it a `first` + b `second`.
    void set(double a, const Vector& first, Complex b, const Vector& second);
    /// Otherwise old factors serve as a preconditioner, until their extra iterations have cost as much as new ones.
    void factor();

    /// Of packed vectors, to `tolerance` or round-off in the true residual. Throws a RunError if that is not reached.
    void solve(const Vector& b, Vector& x, double tolerance = 1e-10);
    /// The same for whole vectors.
    void solve_whole(const Vector& b, Vector& x, double tolerance = 1e-10);

    int factorisations() const { return factorisations_; }
    int iterations() const { return iterations_; }

    // Public only because they launch kernels.
    void find_scales();
    void apply_scales(const double* factors);
    void scale(const Vector& from, Vector& to) const;

private:
    linalg::SparsePattern lay_out(const Constraints& constraints);
    linalg::Convergence iterate(const Vector& b, Vector& x, double tolerance);

    Assembler* assembler_;
    std::string name_;
    int parts_;                 // two for complex numbers
    exec::Array<int> free_;     // the place of each free unknown in a whole vector
    exec::Array<int> sources_;  // the place of each entry in the assembled matrix
    exec::Array<int> row_starts_;
    exec::Array<int> columns_;
    std::unique_ptr<linalg::DirectSolver> direct_;
    linalg::Krylov krylov_;

    Vector assembled_;
    Vector entries_;  // scaled on both sides, to a diagonal of size 1 when they were last factored
    Vector scales_;
    Vector rescales_;
    Vector side_;
    Vector work_;
    Vector packed_;

    enum class Factors : int { useless, old, fresh } factors_ = Factors::useless;
    int fewest_iterations_ = 0;  // with these factors, once old
    int extra_iterations_ = 0;
    int factorisations_ = 0;
    int iterations_ = 0;
};

}  // namespace flumen::xmhd
