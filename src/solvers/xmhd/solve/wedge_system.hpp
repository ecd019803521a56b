// The Jacobian on wedges. It stays in the tiles in which it was assembled.
//
// GMRES works on packed vectors, [plane][row], which hold the free unknowns of the vertices that this rank owns.
#pragma once

#include <deque>

#include "solvers/xmhd/solve/implicit_system.hpp"
#include "solvers/xmhd/solve/ties.hpp"
#include "solvers/xmhd/solve/toroidal_factors.hpp"

namespace flumen::xmhd {

/// Each works on the residual that those before it leave.
using Preconditioners = std::vector<ToroidalFactors::Kind>;

class WedgeSystem : public ImplicitSystem {
public:
    WedgeSystem(Assembler& assembler, const Constraints& constraints, const Preconditioners& kinds, std::string name);

    void set(const State& state, Weights weights) override;
    void solve_whole(const Vector& b, Vector& x, double tolerance) override;

    // Public only because they launch kernels.
    void scale(const Vector& from, Vector& to) const override;
    void apply(const double* x, double* result, bool sizes_only) override;
    void precondition(const double* b, double* x) override;
    void find_factors() override;
    void pack(const Vector& whole, bool scaled, double* packed) const;
    /// Collective. It sets the free unknowns, also in the halo, and their twins.
    void unpack(const double* packed, bool scaled, Vector& whole) const;

private:
    Assembler* assembler_;
    Ties ties_;
    int pair_size_;
    Selection solved_;
    int first_row_ = 0;  // that this rank owns
    int rows_ = 0;
    exec::Array<int> row_starts_;
    exec::Array<int> columns_;
    exec::Array<int> block_starts_;  // by equation
    exec::Array<int> trials_;        // by block
    exec::Array<int> free_;          // on the first plane
    std::deque<ToroidalFactors> factors_;

    Vector matrix_;
    Vector scales_;  // by row
    Vector scaled_;  // whole, as the next
    Vector sums_;
    Vector products_;
    Vector side_;  // packed, as all that follow
    Vector solution_;
    Vector residual_;
    Vector correction_;
};

}  // namespace flumen::xmhd
