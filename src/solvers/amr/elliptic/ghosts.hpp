// The values beyond the outer faces of each leaf of a grid.
#pragma once

#include "solvers/amr/elliptic/grid.hpp"
#include "solvers/amr/mesh/mesh.hpp"

namespace flumen::amr {

/// Both are collective. The first sets the weights from the conductances.
void share_weights(const Mesh& mesh, const GridView& grid);

/// What a ghost holds at a level jump.
enum class AtJumps : std::uint8_t {
    plain,     // the coarse cell, or the mean of the fine ones
    weighted,  // that mean by their conductances, which makes the equations symmetric
    sloped     // plain, but the coarse value moves along the face to the fine cell, without which errors are of order 1
};

void fill_ghosts(const Mesh& mesh, const GridView& grid, const double* x, AtJumps how);

}  // namespace flumen::amr
