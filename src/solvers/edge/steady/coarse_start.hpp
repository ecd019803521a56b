// Most of a search for the steady state is spent far from it, where a coarse mesh does as well.
#pragma once

#include "solvers/edge/mesh/makers.hpp"
#include "solvers/edge/plasma/initial.hpp"

namespace flumen::edge {

/// Collective. Searches from the initial state on ever finer meshes of a tokamak, up to about half of `counts` each
/// way. None for a mesh that is coarse itself.
std::optional<InitialState::Parent> search_coarser_meshes(config::Case& settings, CellCounts counts,
                                                          const comm::Communicator& ranks);

}  // namespace flumen::edge
