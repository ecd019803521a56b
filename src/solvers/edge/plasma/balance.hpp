// Where the particles and the energy of the last step went.
#pragma once

#include <string>
#include <vector>

#include "comm/exact_sum.hpp"
#include "solvers/edge/plasma/stage.hpp"

namespace flumen::edge {

std::vector<std::string> balance_names(const std::vector<std::string>& segments);

/// Collective. In SI units, for `copies` of the mesh. Without a step (`stage.h` is 0), only the contents are set.
std::vector<double> find_balance(const Stage& stage, double puffed, int copies, int segments, comm::ExactSums& sums,
                                 const comm::Communicator& ranks);

}  // namespace flumen::edge
