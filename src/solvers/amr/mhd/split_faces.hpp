// Splits a field on faces so that no child has more divergence than its parent (after Tóth and Roe 2002).
#pragma once

#include "solvers/amr/hydro/gas.hpp"
#include "solvers/amr/hydro/splitting.hpp"
#include "solvers/amr/mesh/jumps.hpp"

namespace flumen::amr {

/// B on the face that a child has in the parent's surface. Where finer cells lie across, it is theirs.
template <int dimensions, int axis>
FLUMEN_KERNEL Vec<double, 1 << dimensions> outer_faces(const CoarseCell& coarse, const GasView& gas,
                                                       const Registers& fine_faces) {
    const Geometry& geometry = coarse.job.mesh.geometry;
    const Int3 at{coarse.cube.from[0], coarse.cube.from[1], coarse.cube.from[2]};
    // The child on that side of the n-th piece of a face.
    const auto child_at = [](int side, int n) {
        return (n & ((1 << axis) - 1)) | side << axis | n >> axis << (axis + 1);
    };
    Vec<double, 1 << dimensions> outer;
    FLUMEN_UNROLL
    for (int side = 0; side < 2; ++side) {
        const int number = fine_faces.of_face[coarse.cube.source * face_count + 2 * axis + side];
        if (at[axis] == side * (geometry.block() - 1) && fine_faces.has_finer(number)) {
            const auto [fine, corner] = fine_faces.finer_corner(number, place_on_face(geometry, axis, at));
            FLUMEN_UNROLL
            for (int n = 0; n < 1 << (dimensions - 1); ++n)
                outer[child_at(side, n)] = fine_faces(fine, 0, corner + (n & 1) + (n >> 1) * geometry.block());
            continue;
        }
        const int held = side == 0 ? field::magnetic + axis : gas.upper_face(axis);
        Real3 steps = limited_steps(coarse, gas.fields, held);
        steps[axis] = 0;
        // Beyond a wall of given values the two copies of a face differ, and so would their slopes.
        FLUMEN_UNROLL
        for (int face = 0; face < 2 * dimensions; ++face)
            if (gas.strata.folds[face] == Fold::none && at[face / 2] == face % 2 * (geometry.block() - 1) &&
                coarse.job.mesh.beside[coarse.cube.source * direction_count + direction_of_face(face)] == Beside::wall)
                steps[face / 2] = 0;
        FLUMEN_UNROLL
        for (int n = 0; n < 1 << (dimensions - 1); ++n)
            outer[child_at(side, n)] = gas.fields(held, coarse.index) + change_to(child_at(side, n), steps);
    }
    return outer;
}

/// Its own inverse, but for a factor of the count.
template <int count>
FLUMEN_INLINE void walsh_transform(Vec<double, count>& values) {
    FLUMEN_UNROLL
    for (int bit = 1; bit < count; bit *= 2) {
        FLUMEN_UNROLL
        for (int n = 0; n < count; ++n) {
            if ((n & bit) != 0) continue;
            const double lower = values[n];
            values[n] = lower + values[n | bit];
            values[n | bit] = lower - values[n | bit];
        }
    }
}

/// The inner faces take the mean of the outer ones, and then the gradient that evens out the children's divergence.
/// That Poisson problem is diagonal in Walsh functions. Adds each child's magnetic energy to `energy`.
template <int dimensions>
FLUMEN_KERNEL void split_faces(const CoarseCell& coarse, const GasView& gas, const Registers& fine_faces,
                               Vec<double, 1 << dimensions>& energy) {
    constexpr int children = 1 << dimensions;
    const Real3 inverse = coarse.job.mesh.geometry.inverse_base_spacing;
    Vec<Vec<double, children>, dimensions> outer;
    outer[0] = outer_faces<dimensions, 0>(coarse, gas, fine_faces);
    outer[1] = outer_faces<dimensions, 1>(coarse, gas, fine_faces);
    if constexpr (dimensions == 3) outer[2] = outer_faces<3, 2>(coarse, gas, fine_faces);

    Vec<double, children> potential{};
    FLUMEN_UNROLL
    for (int child = 0; child < children; ++child) {
        FLUMEN_UNROLL
        for (int axis = 0; axis < dimensions; ++axis)
            potential[child] +=
                0.5 * inverse[axis] * (outer[axis][child | 1 << axis] - outer[axis][child & ~(1 << axis)]);
    }
    walsh_transform(potential);
    potential[0] = 0;
    FLUMEN_UNROLL
    for (int mode = 1; mode < children; ++mode) {
        double eigenvalue = 0;
        FLUMEN_UNROLL
        for (int axis = 0; axis < dimensions; ++axis)
            if ((mode >> axis & 1) != 0) eigenvalue += 2 * inverse[axis] * inverse[axis];
        potential[mode] /= children * eigenvalue;
    }
    walsh_transform(potential);

    FLUMEN_UNROLL
    for (int axis = 0; axis < dimensions; ++axis) {
        FLUMEN_UNROLL
        for (int child = 0; child < children; ++child) {
            const int lower = child & ~(1 << axis);
            const int upper = child | 1 << axis;
            const double inner =
                0.5 * (outer[axis][lower] + outer[axis][upper]) + inverse[axis] * (potential[upper] - potential[lower]);
            coarse.child(field::magnetic + axis, child) = child == lower ? outer[axis][child] : inner;
            coarse.child(gas.upper_face(axis), child) = child == lower ? inner : outer[axis][child];
            energy[child] += 0.125 * (outer[axis][child] + inner) * (outer[axis][child] + inner);
        }
    }
}

}  // namespace flumen::amr
