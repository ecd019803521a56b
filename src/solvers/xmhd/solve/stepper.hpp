// Unsplit implicit steps: r(u + θ δ, a δ + b δ_before, t + θ Δt) = 0 for the change δ, by Newton's method.
#pragma once

#include "solvers/xmhd/solve/dynamics.hpp"

namespace flumen::xmhd {

struct Scheme {
    bool is_bdf2 = true;
    bool is_split = false;
    double theta = 1;
    int most_iterations = 1;  // one is the linearly implicit step
    double newton_tolerance = 1e-8;
    double solve_tolerance = 1e-8;
    std::optional<int> solve_iterations{};  // in place of the system's own limit
};

class Stepper {
public:
    Stepper(Dynamics& dynamics, const Scheme& scheme, Vector values);
    virtual ~Stepper() = default;

    virtual void advance(double time, double dt);
    /// Those that a step solves.
    virtual std::vector<ImplicitSystem*> systems() { return {&dynamics_->system()}; }
    /// The largest difference of the last change from a straight line through the one before, in units of the fields.
    double error();
    /// (∂u/∂t) / u of a harmonic, where the last step was taken. For one mode that is its eigenvalue, whatever Δt.
    Complex growth();

    /// Throws a RunError if the state has grown out of all proportion since the first call.
    void require_bounded();

    // All that a restart needs.
    Vector values;
    Vector change;
    double last_dt = 0;

protected:
    /// Corrects `change`, from which `evaluate` sets `at_` and `rates_` with these weights.
    void converge(Dynamics& dynamics, double time, Weights weights, const std::function<void()>& evaluate);

    Dynamics* dynamics_;
    Scheme scheme_;
    Vector guess_;
    Vector at_;
    Vector rates_;
    Vector residual_;
    Vector excess_;

private:
    double norm(const Vector& vector);

    linalg::Krylov owned_;  // for sums over the vertices that this rank owns
    double first_norm_ = 0;
    Vector before_;
    Vector work_;
};

}  // namespace flumen::xmhd
