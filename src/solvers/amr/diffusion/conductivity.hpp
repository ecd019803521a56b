// Include this only in files that CMake lists under KERNELS.
#pragma once

#include "solvers/amr/diffusion/transport.hpp"
#include "solvers/amr/mesh/foreach_cell.hpp"

namespace flumen::amr {

/// Beside a wall of given temperature it is the mean of that at both temperatures. Else gas that is too cold to
/// conduct would take no heat from a hot wall.
FLUMEN_KERNEL double conductivity_of(const TransportView& transport, const Cell& cell, const LocalVariables& variables,
                                     double time) {
    const Geometry& geometry = cell.mesh.geometry;
    const Int3 place = geometry.in_domain(cell.key, cell.at());
    double value = transport.formulas(process::conduction, variables.items);
    for (int face = 0; face < 2 * geometry.dimensions; ++face) {
        const int last = (geometry.roots[face / 2] << (geometry.block_shift + cell.key.level)) - 1;
        if (transport.walls[face].heat != DiffusionWall::Heat::temperature || place[face / 2] != face % 2 * last)
            continue;
        LocalVariables held = variables;
        held[temperature_variable] = transport.wall_value(geometry, cell.key, cell.at(), face, time);
        held[pressure_variable] *= held[temperature_variable] / variables[temperature_variable];
        value = 0.5 * (value + transport.formulas(process::conduction, held.items));
    }
    return value;
}

}  // namespace flumen::amr
