// u × ω and -u·∇θ, on the 3/2 grid. They open the step's tendencies, and need no time step.
#pragma once

#include "solvers/les/flow.hpp"

namespace flumen::les {

class Advection {
public:
    explicit Advection(Flow& flow);

    /// Also sets the peak of the rates at which the flow crosses cells, and of the buoyancy frequency.
    void apply();

private:
    Flow& flow_;
    const Sweep& sweep_;
    const Sweep* base_grid_ = nullptr;  // where LESGO looks for the fastest cell
};

}  // namespace flumen::les
