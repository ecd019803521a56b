// Which of the unknowns at each vertex a solve leaves as they are.
#pragma once

#include <vector>

#include "solvers/xmhd/forms/form.hpp"
#include "solvers/xmhd/mesh/mesh.hpp"

namespace flumen::xmhd {

/// Each is a mask over a form's unknowns.
struct Constraints {
    Mask value = 0;    // Dirichlet
    Mask slope = 0;    // Neumann
    Mask pinned = 0;   // only their gradients matter, so the first vertex holds its value
    Mask outside = 0;  // they go on through the conductor and the vacuum, and have their wall beyond those
    Mask kinked = 0;   // of those: their slopes may jump at a face. The others' second derivatives may

    /// Those of one unknown, for a form that has no other.
    Constraints of(int unknown) const {
        return {value >> unknown & 1, slope >> unknown & 1, pinned >> unknown & 1, outside >> unknown & 1,
                kinked >> unknown & 1};
    }
    Constraints without_walls() const { return {0, 0, 0, outside, kinked}; }

    /// A bit for each of u, un, ut, unn, unt + k ut and utt - k un. At a corner the normal and tangent trade places.
    Mask fixed_at(const Mesh& mesh, int vertex, int unknown) const {
        const Vertex& at = mesh.vertices()[vertex];
        if (at.zone != Vertex::plasma && !has_bit(outside, unknown)) return 0b111111;
        const auto place = at.twin >= 0 && has_bit(outside, unknown) ? Vertex::inside : at.place;
        Mask fixed = vertex == 0 && has_bit(pinned, unknown) ? 1 : 0;
        if (place != Vertex::inside && has_bit(value, unknown)) fixed |= place == Vertex::wall ? 0b100101 : 0b101111;
        if (place != Vertex::inside && has_bit(slope, unknown)) fixed |= place == Vertex::wall ? 0b010010 : 0b010110;
        return fixed;
    }

    /// Likewise for those that equal the inner twin's.
    Mask tied_at(const Mesh& mesh, int vertex, int unknown) const {
        const int twin = mesh.vertices()[vertex].twin;
        if (twin < 0 || twin > vertex || !has_bit(outside, unknown)) return 0;
        return has_bit(kinked, unknown) ? 0b100101 : 0b110111;
    }
};

}  // namespace flumen::xmhd
