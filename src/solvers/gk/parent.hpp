// Starting from another run's checkpoint, whose mesh, velocity grids and species may differ.
#pragma once

#include "solvers/gk/plasma.hpp"

namespace flumen::gk {

/// Collective. What a later run needs to make sense of the stored f: the grids, and the densities.
void save_for_children(io::CheckpointWriter& checkpoint, const Plasma& plasma, const Model& model, const Mesh& mesh);

/// Collective. Each species takes the f of the parent's species of its name, at the active points that the parent
/// covers. The rest keeps its initial state.
void take_from_parent(const io::CheckpointReader& checkpoint, Plasma& plasma, const Model& model, const Mesh& mesh);

}  // namespace flumen::gk
