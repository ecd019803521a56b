// The loops on which prolongation and boundary conditions are written.
#pragma once

#include "exec/for_each.hpp"
#include "solvers/amr/mesh/cubes.hpp"

namespace flumen::amr {

/// A cell that is to be split into children.
struct CoarseCell {
    const CubeJob& job;
    std::int64_t number;
    Cube cube;
    int index;
    Int3 below;  // the cells beside it along each axis; along the z of a 2D mesh, itself
    Int3 above;

    FLUMEN_KERNEL double& child(int field, int which) const { return job.result(number, cube, field, which); }
    /// Sets an even child and the next, which lie side by side.
    FLUMEN_KERNEL void set_pair(int field, int which, double first, double second) const {
        exec::store_pair(&child(field, which), first, second);
    }
};

template <class Body>
void foreach_coarse_cell(const char* name, const CubeJob& job, const Body& body) {
    exec::for_each(name, job.cubes.count, [=] FLUMEN_DEVICE(std::int64_t number) {
        const Cube cube = job.cubes.items[number];
        if (job.skips(cube)) return;
        const auto cell = [&](int di, int dj, int dk) {
            return job.mesh.cell(cube.source, cube.from[0] + di, cube.from[1] + dj, cube.from[2] + dk);
        };
        const int dk = job.mesh.geometry.dimensions - 2;
        body(CoarseCell{job,
                        number,
                        cube,
                        cell(0, 0, 0),
                        {cell(-1, 0, 0), cell(0, -1, 0), cell(0, 0, -dk)},
                        {cell(1, 0, 0), cell(0, 1, 0), cell(0, 0, dk)}});
    });
}

/// A halo cell beyond a wall.
struct WallCell {
    const Geometry& geometry;
    BlockKey key;
    Int3 at;
    int index;
    int mirror;    // its image inside
    int nearest;   // the cell inside that touches the wall
    bool face_on;  // the cells inside belong to the block itself, not to its halo

    FLUMEN_KERNEL Real3 position() const { return geometry.position(key, at); }
    /// The block's nearest cell.
    FLUMEN_KERNEL Int3 inside() const {
        const auto along = [&](int axis) { return larger(0, smaller(at[axis], geometry.block() - 1)); };
        return {along(0), along(1), along(2)};
    }
};

template <class Body>
void foreach_wall_cell(const char* name, const WallJob& job, Walls walls, const Body& body) {
    const int dimensions = job.mesh.geometry.dimensions;
    exec::for_each(name, std::int64_t{job.cubes.count} << dimensions, [=] FLUMEN_DEVICE(std::int64_t item) {
        const WallCube cube = job.cubes.items[item >> dimensions];
        const bool upper = cube.face % 2 == 1;
        if (cube.face / 2 != walls.axis || !(upper ? walls.upper : walls.lower)) return;
        const int cell = static_cast<int>(item) & ((1 << dimensions) - 1);
        const Int3 at{cube.at[0] + (cell & 1), cube.at[1] + (cell >> 1 & 1), cube.at[2] + (cell >> 2)};
        const int block = job.mesh.geometry.block();
        Int3 mirror = at;
        Int3 nearest = at;
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (axis != walls.axis) continue;
            mirror[axis] = (upper ? 2 * block : 0) - 1 - at[axis];
            nearest[axis] = upper ? block - 1 : 0;
        }
        body(WallCell{job.mesh.geometry, job.mesh.leaves[cube.leaf].key, at, job.mesh.cell(cube.leaf, at),
                      job.mesh.cell(cube.leaf, mirror), job.mesh.cell(cube.leaf, nearest),
                      job.mesh.direction_to(mirror[0], mirror[1], mirror[2]) == no_direction});
    });
}

}  // namespace flumen::amr
