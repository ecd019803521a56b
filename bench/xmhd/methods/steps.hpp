// Times whole 3D steps against M3D-C1's method: separated assembly, and one LU a plane.
#pragma once

#include "run/comparison.hpp"

namespace flumen::xmhd {

run::Comparison::Figures compare_steps(config::Case& settings, const comm::Communicator& ranks);

}  // namespace flumen::xmhd
