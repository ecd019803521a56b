// Where the mean of the fine cells is not yet the coarse cell.
#pragma once

#include "solvers/amr/gravity/gravity.hpp"
#include "solvers/amr/hydro/gas.hpp"
#include "solvers/amr/hydro/unpaid.hpp"
#include "solvers/amr/mesh/cubes.hpp"

namespace flumen::amr {

/// Follows `copy_or_restrict`. A shell weights by volume. A face takes the mean of the fine faces in it. If the
/// background `is_curved`, the deviation from it is what is averaged.
void mend_restriction(const CubeJob& job, const GasView& gas, const Gravity& gravity, const Unpaid& unpaid);

}  // namespace flumen::amr
