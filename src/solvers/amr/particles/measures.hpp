// Sums over the particles of a family. Both are collective.
#pragma once

#include <vector>

#include "comm/communicator.hpp"
#include "solvers/amr/particles/family.hpp"

namespace flumen::amr {

double total_of(const Family& family, int column, const comm::Communicator& ranks);
/// The mass, the momentum along each axis, and the kinetic energy.
std::vector<double> motion_of(const Family& family, const comm::Communicator& ranks);

}  // namespace flumen::amr
