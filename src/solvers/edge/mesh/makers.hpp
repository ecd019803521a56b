// The two ways to a mesh.
#pragma once

#include "config/case.hpp"
#include "solvers/edge/mesh/mesh.hpp"

namespace flumen::edge {

/// Cells across the surfaces, along them, and planes.
using CellCounts = std::array<int, 3>;

std::vector<config::Key> slab_keys();
Mesh make_slab(const config::Section& slab, CellCounts counts);

std::vector<config::Key> tokamak_keys();
Mesh make_tokamak_mesh(config::Case& settings, CellCounts counts);

}  // namespace flumen::edge
