// The steady state, by pseudo-transient Newton-Krylov (Kelley and Keyes 1998): implicit Euler steps, each linearised
// once, that grow until they are Newton's.
#pragma once

#include "solvers/edge/steady/jacobian.hpp"
#include "solvers/edge/steady/unknowns.hpp"

namespace flumen::edge {

/// Every call is collective.
class Steady {
public:
    static constexpr double first_step = 1e-7;  // s

    /// From the plasma's present state.
    Steady(const Model& model, const Grid& grid, Plasma& plasma, double step = first_step);

    void iterate();
    bool has_converged() const { return imbalance_ < model_.steady->tolerance; }
    /// Enough for a finer mesh to go on from.
    bool is_near() const { return has_converged() || (step_ > 0.3 && last_size_ < 0.2); }
    /// In 1/s.
    double imbalance() const { return imbalance_; }
    double step() const { return step_; }

private:
    void find_change();

    const Model& model_;
    Plasma& plasma_;
    Unknowns unknowns_;
    Jacobian jacobian_;
    linalg::Krylov krylov_;
    exec::Array<double> equations_;
    exec::Array<double> moved_;
    exec::Array<double> side_;
    exec::Array<double> change_;
    exec::Array<double> last_change_;
    double step_;
    double imbalance_;
    double last_size_ = 1;
    double lag_ = 1;
};

}  // namespace flumen::edge
