// The grid, as a case gives it.
#pragma once

#include "config/case.hpp"
#include "solvers/les/mesh/grid.hpp"

namespace flumen::les {

std::vector<config::Key> mesh_keys();
/// The slab is the whole height.
Grid read_grid(const config::Section& mesh);
Grid make_grid(Int3 cells, Real3 size);
/// Refuses a number of cells along x or y that the transforms cannot take.
void require_transformable(const config::Section& table, const std::string& key, int axis, int count);
Range slab_of(const Grid& grid, int rank, int ranks);
inline int most_ranks(const Grid& grid) { return grid.nz / halo_depth; }

/// Three numbers, or a refusal.
Real3 read_point(const config::Section& table, const std::string& key);

}  // namespace flumen::les
