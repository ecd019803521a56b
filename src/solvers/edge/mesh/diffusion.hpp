// Diffusion in the poloidal plane, with the terms of a mesh that is not orthogonal. At each of a cell's corners, the
// differences to two neighbours give a gradient. The sum of their squares is an energy, so the operator is symmetric
// and definite, has five points on a rectangular mesh, and needs no diagonal neighbour at an X-point.
#pragma once

#include "solvers/edge/mesh/mesh.hpp"

namespace flumen::edge {

/// With d[s] the difference to the neighbour on side s, a cell's energy is
///     sum of across[s] d[s]^2  +  2 sum of corner[a][b] d[a] d[2 + b].
struct DiffusionWeights {
    enum class Along : bool { all_directions, all_but_the_field };

    DiffusionWeights(const Mesh& mesh, const Cell& cell, Along along);

    double mixed(int side, int other) const { return side < 2 ? corner[side][other - 2] : corner[other][side - 2]; }

    std::array<double, side::count> across{};
    double corner[2][2] = {};
};

}  // namespace flumen::edge
