// Where the particles and the energy of the last step went.
#pragma once

#include <span>

#include "comm/exact_sum.hpp"
#include "solvers/edge/plasma/model.hpp"

namespace flumen::edge {

std::vector<std::string> balance_names(const Model& model);

/// Collective. In SI units, for the whole torus. Without a step (the stages' `h` is 0), only the contents are set.
std::vector<double> find_balance(const Model& model, const Grid& grid, std::span<const Stage> ions, double puffed,
                                 comm::ExactSums& sums);

}  // namespace flumen::edge
