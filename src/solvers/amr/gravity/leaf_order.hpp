#pragma once

#include "solvers/amr/mesh/foreach_cell.hpp"

namespace flumen::amr {

/// Its index in the arrays of elliptic/skins.hpp.
FLUMEN_KERNEL int in_leaf_order(const Cell& cell) { return cell.leaf * cell.mesh.geometry.block_cells() + cell.number; }

}  // namespace flumen::amr
