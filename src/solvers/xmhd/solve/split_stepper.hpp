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
    /// What a solve does with the table of sources. That holds all that pellets and an impurity bring in this very
    /// step, so the fields that run ahead take it `apart` from their change, of which they show only half.
    enum class Sources : int { none, within, apart };

    /// The parts that hold any of `unknowns` find their change over a step from `values`, which are at `time`.
    void solve_for(Mask unknowns, double time, double dt, Sources sources);
    void add_sources(Nonlinear& part, double time);

    std::vector<std::unique_ptr<Nonlinear>> parts_;
};

/// Split or not, as the scheme says.
std::unique_ptr<Stepper> make_stepper(Dynamics& dynamics, const Scheme& scheme, Vector values);

}  // namespace flumen::xmhd
