// Walls beyond which space is empty. Arrays are in the order of the leaves.
#pragma once

#include "solvers/amr/gravity/clump.hpp"
#include "solvers/amr/gravity/multipoles.hpp"
#include "solvers/amr/mesh/mesh.hpp"

namespace flumen::amr {

/// The potential on the walls.
struct Outside {
    Multipoles series;          // about the centre of mass
    exec::Array<Clump> clumps;  // if any, they stand for a series that converges slowly or not at all
    exec::Array<double>
        sums;  // of the clumps, at each slot of a face in a wall: the source and the pull both need them
};

/// Collective. `total` is the integral of the source.
Outside expand(const Mesh& mesh, const double* source, double total);

/// Makes the solution at the walls that potential or, with an `axis` of zero or more, its pull along that axis.
void add_walls_to_source(const Mesh& mesh, const Outside& outside, int axis, double* source);
/// Completes a pull that was found as if the potential at the walls were zero.
void add_walls_to_pull(const Mesh& mesh, const Outside& outside, exec::FieldView pull);

}  // namespace flumen::amr
