// Split steps: the flow, then the density, then the field and the pressures, which run half a step ahead.
//
// The flow's equation holds θ² Δt² times the operator of ideal MHD, which makes the leapfrog stable (Sovinec and King
// 2010; Jardin 2012). `values` are all of one time: those that run ahead are taken back along their last change.
#pragma once

#include "solvers/xmhd/solve/stepper.hpp"

namespace flumen::xmhd {

/// The unknowns of each solve of a step, in turn.
std::vector<Mask> solves_of(const Model& model, const Scheme& scheme);

class SplitStepper : public Stepper {
public:
    SplitStepper(Nonlinear& dynamics, const Scheme& scheme, Vector values);

    void advance(double time, double dt) override;
    std::vector<ImplicitSystem*> systems() override;

private:
    /// The parts that hold any of `unknowns` find their change over a step from `values`, which are at `time`.
    void solve_for(Mask unknowns, double time, double dt);

    std::vector<std::unique_ptr<Nonlinear>> parts_;
};

/// Split or not, as the scheme says.
std::unique_ptr<Stepper> make_stepper(Dynamics& dynamics, const Scheme& scheme, Vector values);

}  // namespace flumen::xmhd
