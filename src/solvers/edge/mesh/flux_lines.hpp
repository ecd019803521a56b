// The lines of a flux-aligned mesh that run across the surfaces. They follow the gradient of the flux, so they never
// cross, and the mesh is orthogonal. Four leave each X-point as cuts; between the cuts lie columns of further lines.
// Nothing here knows a topology by name: which cut follows which is found by walking along the surfaces.
#pragma once

#include <optional>
#include <vector>

#include "tokamak/equilibrium.hpp"

namespace flumen::edge {

struct LineNode {
    tokamak::Point at;
    int number = -1;  // none, where the line does not reach this level
};

/// A node for each level.
using Line = std::vector<LineNode>;
/// Its lines, in order along the surfaces. Columns that meet share the nodes of a cut.
using Column = std::vector<Line>;

struct Levels {
    /// `cells` steps from `lowest` to `highest`, finest near 1 over a width `packing`. Each separatrix gets a level, or
    /// is snapped to one that is a small part of a cell away.
    Levels(const tokamak::Equilibrium& equilibrium, double lowest, double highest, double packing, int cells);

    std::vector<double> values;
    /// For each of the equilibrium's X-points, its level's index, or -1 if it lies outside the mesh.
    std::vector<int> of_x_points;
    int of_boundary = -1;
};

/// The columns together are about `cells` wide.
std::vector<Column> trace_columns(const tokamak::Equilibrium& equilibrium, const Levels& levels, int cells);

}  // namespace flumen::edge
