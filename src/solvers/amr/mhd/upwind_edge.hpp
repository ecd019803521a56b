// The electric field on an edge, upwinded at contacts (Gardiner and Stone 2005, their E^c).
#pragma once

#include "config/portable.hpp"

namespace flumen::amr {

/// The share of the lower cell in what a face carries. `moved` is the part of a cell's mass that crosses it in a step.
/// The switch is smooth, so that rounding cannot flip it in a gas at rest.
FLUMEN_INLINE double upwind_share(double moved) { return 0.5 + larger(-0.5, smaller(0.5, 512 * moved)); }

/// One of the four faces that meet at the edge, with the component of E along the edge.
struct EdgeFace {
    double field;
    double share;
};

/// Such a face with the two cells that it parts: its share, and its field less that of each cell.
using EdgeWing = Vec<double, 3>;

FLUMEN_INLINE EdgeWing edge_wing(const EdgeFace& face, double lower_cell, double upper_cell) {
    return {face.share, face.field - lower_cell, face.field - upper_cell};
}

/// `lower` and `upper` are the faces between the lower cells of the two wings, and between their upper cells.
FLUMEN_INLINE double edge_field(const EdgeWing& first, const EdgeWing& second, const EdgeFace& lower,
                                const EdgeFace& upper) {
    const auto upwind = [](double share, double a, double b) { return b + share * (a - b); };
    const auto along = [&](const EdgeWing& wing) {
        return upwind(wing[0], wing[1] + lower.field, wing[2] + upper.field);
    };
    return 0.25 * (along(first) + along(second) + lower.field + upwind(lower.share, first[1], second[1]) + upper.field +
                   upwind(upper.share, first[2], second[2]));
}

}  // namespace flumen::amr
