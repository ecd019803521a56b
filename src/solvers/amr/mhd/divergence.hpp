// How far B is from having no divergence.
#pragma once

#include "solvers/amr/hydro/halos.hpp"

namespace flumen::amr {

/// Collective; fills the halos. The largest Δx |∇·B| over the largest |B|. For a field on faces it covers the halo
/// cells that touch a block, and the difference between the two copies of a face.
double relative_divergence(Mesh& mesh, const exec::FieldSet& state, const GasModel& model, const GasHalos& halos,
                           double time);

}  // namespace flumen::amr
