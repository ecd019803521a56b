// Splits coarse cells of gas into fine ones, conserving every field.
#pragma once

#include "solvers/amr/hydro/gas.hpp"
#include "solvers/amr/mesh/cubes.hpp"

namespace flumen::amr {

/// Conserved variables get limited slopes, dropped if a child would lose its density or pressure.
/// Scalars are split as mass fractions, so a uniform one stays uniform.
void prolong_gas(const CubeJob& job, const GasView& gas);

}  // namespace flumen::amr
