// Impurities that are a fixed fraction of the electrons' density, and only radiate.
#pragma once

#include "config/case.hpp"
#include "solvers/edge/plasma/stage.hpp"

namespace flumen::edge {

std::vector<config::Key> radiator_keys();

/// The sum of their fractions times their cooling rates in eV m^3/s, against the temperature. Empty for none.
std::vector<double> read_cooling_curve(config::Case& settings);

/// After the explicit update of `ions`, whose electrons pay for all.
void radiate(const Stage& ions, Values electrons, const exec::Array<double>& cooling_curve);

}  // namespace flumen::edge
