// The entries of the balances that the sweeps do not make.
#pragma once

#include "solvers/gk/stage.hpp"

namespace flumen::gk {

/// What the gyrocentres' motion carries through the faces between active points and the others, and the work of the
/// applied field. The maps do not conserve exactly, so the first differs from the scheme's true loss by the defect.
void book_boundary_and_work(const Stage& stage, const double* f);

}  // namespace flumen::gk
