// τ = -2 (νt + ν) S and q = -(νt/Pr + κ) ∇θ, but for their planes on the two ends, which the walls write.
#pragma once

#include "solvers/les/solid/solid.hpp"
#include "solvers/les/walls/wall.hpp"

namespace flumen::les {

class Stresses {
public:
    Stresses(Flow& flow, const Walls& walls, Solid& solid);

    /// νt = Cs² ℓ² |S|, with ℓ² for each face of the whole grid. Also sets the peak of νt.
    void apply(const double* length_squared) const;

private:
    Flow& flow_;
    const Walls& walls_;
    Solid& solid_;
    const Sweep* sweep_;
    const Sweep* by_solids_ = nullptr;
};

}  // namespace flumen::les
