// Walls beyond which space is empty. Arrays are in the order of the leaves.
#pragma once

#include "solvers/amr/gravity/multipoles.hpp"
#include "solvers/amr/mesh/mesh.hpp"

namespace flumen::amr {

/// Collective. About the centre of mass; `total` is the integral of the source.
Multipoles expand(const Mesh& mesh, const double* source, double total);

/// Makes the solution at the walls that potential or, with an `axis` of zero or more, its pull along that axis.
void add_walls_to_source(const Mesh& mesh, const Multipoles& outside, int axis, double* source);
/// Completes a pull that was found as if the potential at the walls were zero.
void add_walls_to_pull(const Mesh& mesh, const Multipoles& outside, exec::FieldView pull);

}  // namespace flumen::amr
