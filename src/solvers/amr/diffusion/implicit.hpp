// Conduction by the L-stable SDIRK2 (Alexander 1977), or by backward Euler where that would lose positivity.
#pragma once

#include "solvers/amr/diffusion/transport.hpp"
#include "solvers/amr/elliptic/multigrid.hpp"
#include "solvers/amr/hydro/ledger.hpp"

namespace flumen::amr {

struct HeatProblem;

class ImplicitConduction {
public:
    /// Numbers a cell that it holds.
    static constexpr int storage = 20;

    ImplicitConduction(const Transport& transport, const GasModel& model) : transport_(transport), model_(model) {}

    /// Collective. Returns the new signal rate.
    double advance(const Mesh& mesh, const GasView& gas, double time, double dt, Ledger& ledger);
    /// In one solve.
    double most_cycles() const { return most_cycles_; }

private:
    bool try_step(const Mesh& mesh, const GasView& gas, double time, double dt, bool second_order, Ledger& ledger);
    /// Solves c (T - base) = dt ∇·κ∇T. Returns the heat that the walls of given flux let in, or nothing if it fails.
    std::optional<double> solve_stage(const Mesh& mesh, const HeatProblem& problem, double time, double dt,
                                      double scale);

    const Transport& transport_;
    const GasModel& model_;
    Multigrid multigrid_;
    exec::Array<double> capacity_, start_, base_, temperature_, conductivity_, right_side_;
    int most_cycles_ = 0;
};

}  // namespace flumen::amr
