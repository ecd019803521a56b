// The coils' field as fields on the plasma's triangles, which are quicker to evaluate along lines.
#pragma once

#include "solvers/xmhd/equilibrium/fields.hpp"

namespace flumen::xmhd {

/// One for each of `Applied`'s rows, or none without coils.
using CoilFields = std::vector<std::vector<double>>;

CoilFields coil_fields(const Space& space);

}  // namespace flumen::xmhd
