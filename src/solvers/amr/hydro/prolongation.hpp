// Splits coarse cells of gas into fine ones, conserving every field.
#pragma once

#include "solvers/amr/hydro/gas.hpp"
#include "solvers/amr/hydro/unpaid.hpp"
#include "solvers/amr/mesh/mesh.hpp"

namespace flumen::amr {

/// Conserved variables get limited slopes, dropped if a child would lose its density or pressure.
/// Scalars are split as mass fractions, so a uniform one stays uniform.
/// With a background the slopes are those of the deviation from it. A field on faces keeps `fine_faces`.
void prolong_gas(const CubeJob& job, const GasView& gas, bool has_background, const Registers& fine_faces,
                 const Unpaid& unpaid);

/// For any fields, each on its own: limited slopes that keep the children within the range of the neighbours.
void prolong_within_bounds(const CubeJob& job);

/// Collective. Brings B on the fine side of each level jump to the coarse side.
Registers load_fine_faces(Mesh& mesh, const GasView& gas, exec::Array<double>& storage);

}  // namespace flumen::amr
