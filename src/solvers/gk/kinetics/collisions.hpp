// Collisions between all pairs of species. Their discrete transfers of momentum and energy are Landau's for
// Maxwellians.
#pragma once

#include "solvers/gk/stage.hpp"

namespace flumen::gk {

/// Sets `stage.frictions` from the moments.
void find_frictions(const Stage& stage);
void add_bgk(const Stage& stage, const double* f, double* g);

}  // namespace flumen::gk
