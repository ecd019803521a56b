// The steady state, by pseudo-transient Newton-Krylov (Kelley and Keyes 1998): implicit Euler steps, each linearised
// once, that grow until they are Newton's.
#pragma once

#include "solvers/edge/steady/jacobian.hpp"
#include "solvers/edge/steady/unknowns.hpp"

namespace flumen::edge {

/// Every call is collective.
class Steady {
public:
    /// From the plasma's present state.
    Steady(const Model& model, const Grid& grid, Plasma& plasma);

    /// What the iterations remember beside the plasma.
    void save(io::CheckpointWriter& checkpoint) const;
    void resume(const io::CheckpointReader& checkpoint);

    void iterate();
    bool has_converged() const { return imbalance_ < model_.steady->tolerance; }
    /// Enough for a finer mesh to go on from.
    bool is_near() const { return has_converged() || (step_ > 0.3 && last_size_ < 0.2); }
    /// In 1/s.
    double imbalance() const { return imbalance_; }
    double step() const { return step_; }

private:
    void find_change();
    double next_step(double factor, bool swings);

    const Model& model_;
    const Grid& grid_;
    Plasma& plasma_;
    Unknowns unknowns_;
    Jacobian jacobian_;
    linalg::Krylov krylov_;
    exec::Array<double> equations_;
    exec::Array<double> moved_;
    exec::Array<double> side_;
    exec::Array<double> change_;
    exec::Array<double> last_change_;
    double step_ = 1e-7;  // s
    double imbalance_;
    double last_size_ = 1;
    double lag_ = 1;
    int falls_ = 0;  // of the step, in a row
    double step_before_falls_ = 0;
};

}  // namespace flumen::edge
