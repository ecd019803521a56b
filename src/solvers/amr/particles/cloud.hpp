// A particle is a cube of the size of its leaf's cells (cloud in cell), or fills the cell that holds it.
#pragma once

#include <cmath>

#include "solvers/amr/mesh/view.hpp"

namespace flumen::amr {

struct Cloud {
    Int3 first;   // the lowest of the cells that it overlaps, counted from the leaf's first
    Real3 upper;  // its share in the next cell along each axis

    FLUMEN_INLINE Cloud(const Geometry& geometry, const BlockKey& key, const Real3& position, bool is_nearest) {
        const Real3 inverse_spacing = geometry.inverse_spacing(key.level);
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const double place =
                (position[axis] - geometry.lower[axis]) * inverse_spacing[axis] - key.at[axis] * geometry.block();
            const bool is_point = is_nearest || axis == geometry.dimensions;
            const double below = std::floor(place - 0.5);
            first[axis] = is_point ? smaller(static_cast<int>(place), geometry.block() - 1) : static_cast<int>(below);
            upper[axis] = is_point ? 0 : place - 0.5 - below;
        }
    }

    /// Calls `visit(at, share)` for eight cells; one that it does not reach is replaced by another, with no share.
    template <class Visit>
    FLUMEN_INLINE void foreach_cell(const Visit& visit) const {
        FLUMEN_UNROLL
        for (int corner = 0; corner < 8; ++corner) {
            Int3 at = first;
            double share = 1;
            FLUMEN_UNROLL
            for (int axis = 0; axis < 3; ++axis) {
                const bool is_upper = (corner >> axis & 1) != 0;
                at[axis] += static_cast<int>(is_upper && upper[axis] > 0);
                share *= is_upper ? upper[axis] : 1 - upper[axis];
            }
            visit(at, share);
        }
    }

    /// The mean over the cloud of `vector_in(index)`, for fields that have their halos.
    template <class Vector>
    FLUMEN_INLINE Real3 mean(const MeshView& mesh, int leaf, const Vector& vector_in) const {
        Real3 sum{};
        foreach_cell([&](const Int3& at, double share) {
            const Real3 vector = vector_in(mesh.cell(leaf, at));
            FLUMEN_UNROLL
            for (int axis = 0; axis < 3; ++axis) sum[axis] += share * vector[axis];
        });
        return sum;
    }
};

}  // namespace flumen::amr
