// Carries stored fields over to another mesh.
#pragma once

#include "solvers/amr/output/stored_mesh.hpp"

namespace flumen::amr {

/// Gives each cell the mean of the stored cells that it overlaps, weighted by volume. The stored mesh must cover
/// `mesh`.
void resample(const StoredMesh& stored, const Mesh& mesh, exec::FieldSet& fields);

}  // namespace flumen::amr
