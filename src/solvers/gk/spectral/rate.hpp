#pragma once

#include "solvers/gk/kinetics/sweeps.hpp"
#include "solvers/gk/parallel/plane_halo.hpp"

namespace flumen::gk {

/// `Sweeps::find_rate` in moments.
void find_spectral_rate(const Stage& stage, const PlaneStack& f, double* g, Terms terms);

}  // namespace flumen::gk
