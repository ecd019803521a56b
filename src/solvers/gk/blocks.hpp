// Radial blocks have their own velocity grids, so kernels that know the grid take one block at a time.
#pragma once

#include <vector>

#include "solvers/gk/mesh/mesh.hpp"
#include "solvers/gk/stage.hpp"

namespace flumen::gk {

/// The stage with the points and the grids of each block.
inline std::vector<Stage> blocks_of(const Stage& whole, const Mesh& mesh) {
    std::vector<Stage> blocks(mesh.geometry().blocks(), whole);
    for (int block = 0; block < std::ssize(blocks); ++block) {
        Stage& stage = blocks[block];
        stage.block = block;
        stage.mesh = mesh.view_of(block);
        stage.phase.kinds += block * whole.phase.all_species;
        stage.phase.nodes += block * whole.phase.all_species * whole.phase.all_mu;
    }
    return blocks;
}

}  // namespace flumen::gk
