// Cold gas at rest has no signal speed to limit the step, but starts to fall.
#pragma once

#include <vector>

#include "solvers/amr/gravity/strata.hpp"

namespace flumen::amr {

/// By the mesh's finest level: the step in which the strongest pull in the domain moves the gas an eighth of a cell.
std::vector<double> free_fall_steps(const Strata& on_host, const Geometry& geometry);

}  // namespace flumen::amr
