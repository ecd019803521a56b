// The Jacobian of an axisymmetric space or of one harmonic, over the free unknowns, and its solution.
//
// A packed vector holds only the free unknowns, with real and imaginary parts in turn. Every call is collective.
#pragma once

#include <memory>

#include "solvers/xmhd/solve/implicit_system.hpp"
#include "solvers/xmhd/solve/plane_layout.hpp"
#include "solvers/xmhd/solve/ties.hpp"

namespace flumen::xmhd {

class LinearSystem : public ImplicitSystem {
public:
    LinearSystem(Assembler& assembler, const Constraints& constraints, std::string name);

    std::size_t packed_size() const { return free_.size() * parts_; }
    void pack(const Vector& whole, Vector& packed) const;
    /// Of equations. Those that are not free become zero.
    void unpack_rows(const Vector& packed, Vector& whole) const;
    /// Of unknowns, so twins become equal.
    void unpack(const Vector& packed, Vector& whole) const {
        unpack_rows(packed, whole);
        ties_.spread(whole.data());
    }

    /// The entries of a Jacobian, for `multiply` and `set`.
    void assemble(const State& state, Weights weights, Vector& entries);
    /// Frees the room that `assemble` works in.
    void end_assembly() { assembled_ = {}; }
    void multiply(const Vector& entries, const double* x, double* result, bool sizes_only = false) const;

    void set(const State& state, Weights weights) override;
    /// Makes the matrix to solve with a `first` + b `second`.
    void set(double a, const Vector& first, Complex b, const Vector& second);

    /// The packed rows of an unknown's values at the vertices.
    std::vector<int> value_rows(int unknown) const;
    /// Of the matrix to solve with.
    void double_diagonal(int row);

    /// Of packed vectors.
    using ImplicitSystem::solve;
    void solve_whole(const Vector& b, Vector& x, double tolerance) override;

    // Public only because they launch kernels.
    void find_scales();
    void apply_scales(const double* factors);
    void scale(const Vector& from, Vector& to) const override;

private:
    void apply(const double* x, double* result, bool sizes_only) override { multiply(entries_, x, result, sizes_only); }
    void precondition(const double* b, double* x) override { direct_->solve(b, x); }
    void find_factors() override;

    Assembler* assembler_;
    Ties ties_;

    int parts_;                 // two for complex numbers
    exec::Array<int> free_;     // the place of each free unknown in a whole vector
    exec::Array<int> sources_;  // the place of each entry in the assembled matrix
    exec::Array<int> shared_;
    exec::Array<int> row_starts_;
    exec::Array<int> columns_;
    std::unique_ptr<linalg::DirectSolver> direct_;

    Vector assembled_;
    Vector entries_;  // scaled
    Vector scales_;
    Vector rescales_;

    Vector work_;
    Vector packed_;
};

}  // namespace flumen::xmhd
