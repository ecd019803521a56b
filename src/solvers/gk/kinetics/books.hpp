// The entries of the balances that the sweeps do not make.
#pragma once

#include "solvers/gk/parallel/plane_halo.hpp"
#include "solvers/gk/stage.hpp"

namespace flumen::gk {

/// What the motion carries from active points to the others, and the work of the applied field.
void book_boundary_and_work(const Stage& stage, const PlaneStack& f);

}  // namespace flumen::gk
