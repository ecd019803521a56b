// Viscosity or resistivity by SDIRK2, with the coefficient held over the step. A stage solves for the change x of the
// velocity, or for E, whose curl then keeps B free of divergence:
//     ρ x - Δt ∇·Π(x) = Δt ∇·Π(v)        E/η + Δt ∇×∇×E = ∇×B
// Conjugate gradients do so, with the scalar multigrid on each component as their preconditioner.
#pragma once

#include <span>

#include "solvers/amr/diffusion/rates.hpp"
#include "solvers/amr/elliptic/multigrid.hpp"

namespace flumen::amr {

struct VectorProblem;

class ImplicitVectors {
public:
    /// Numbers a cell that it holds.
    static constexpr int storage = 42;

    ImplicitVectors(const Transport& transport, const GasModel& model, Diffusing& diffusing, DiffusionRates& rates)
        : transport_(transport), model_(model), diffusing_(diffusing), rates_(rates) {}

    /// Collective. Advances `states[0]`, with `states[1]` as scratch. `stiffness` is 1/Δt_e.
    void advance(Mesh& mesh, std::span<exec::FieldSet> states, int which, double stiffness, double time, double dt);
    /// In one solve.
    double most_cycles() const { return most_cycles_; }

private:
    void solve_stage(Mesh& mesh, const VectorProblem& problem, double tolerance);
    /// Sets the correction from the residual, and returns its largest value.
    double precondition(const Mesh& mesh, const VectorProblem& problem, double tolerance);
    /// Finds the rates that the three rows from `first` on cause.
    void find_rates(Mesh& mesh, const VectorProblem& problem, int first);
    void run_rates(Mesh& mesh, const VectorProblem& problem);
    /// The walls at which that component of the unknown is zero.
    Vec<bool, face_count> fixed_walls(int which, int axis) const;

    const Transport& transport_;
    const GasModel& model_;
    Diffusing& diffusing_;
    DiffusionRates& rates_;
    Multigrid multigrid_;
    exec::FieldSet rate_;
    exec::Array<double> arrays_;
    int most_cycles_ = 0;
};

}  // namespace flumen::amr
