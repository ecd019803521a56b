// Arrays in the order of the leaves: a block for each, own and then foreign, with no halos.
#pragma once

#include "solvers/amr/mesh/mesh.hpp"

namespace flumen::amr {

inline std::size_t cells_with_foreign(const Mesh& mesh) {
    return static_cast<std::size_t>(mesh.tree().count_with_foreign()) * mesh.geometry().block_cells();
}

/// Collective. Brings the cells along the faces of the foreign leaves, for blocks with an edge of 2^shift.
void share_skins(const Mesh& mesh, int shift, double* x);

}  // namespace flumen::amr
