// A source that cancels what the motion and the dissipation do to the background, so that it stays as it is.
#pragma once

#include "exec/array.hpp"
#include "solvers/gk/stage.hpp"

namespace flumen::gk {

class SteadyBackground {
public:
    /// `rate` is the background's g, and `stage.moments` are its moments.
    SteadyBackground(const Stage& stage, const double* rate);
    void add(const Stage& stage, double* g);

private:
    exec::Array<double> rate_;
    exec::Array<double> moments_;
};

}  // namespace flumen::gk
