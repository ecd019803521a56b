// All data moves between blocks in cubes of 2 x 2 x 2 cells (2 x 2 in 2D): into halos, and into new blocks.
#pragma once

#include <cstdint>

#include "comm/requests.hpp"
#include "exec/field_set.hpp"
#include "solvers/amr/mesh/view.hpp"

namespace flumen::amr {

struct Cube {
    int source;  // a leaf of the supplying rank
    int leaf;    // whose halo it is
    int target;  // the index of its first cell
    std::uint16_t stride_y;
    std::uint16_t stride_z;
    Vec<std::uint8_t, 3> from;  // the first cell read in the source
    bool averages;              // the source is finer

    /// Cells are numbered as the children of a block are.
    FLUMEN_INLINE int target_of(int cell) const {
        return target + (cell & 1) + (cell >> 1 & 1) * stride_y + (cell >> 2) * stride_z;
    }
};

/// Halo cells beyond the edge of the domain.
struct WallCube {
    int leaf;
    Vec<std::int8_t, 3> at;
    std::uint8_t face;
};

struct CubeJob {
    MeshView mesh;
    exec::FieldView fields;
    comm::List<Cube> cubes;
    double* answers;            // if not null, cubes go here, as [cube][field][cell], for another rank
    const int* only_where;      // if not null, the halos of leaves with a zero here are skipped
    bool makes_blocks = false;  // rather than halos

    FLUMEN_INLINE bool skips(const Cube& cube) const { return only_where != nullptr && only_where[cube.leaf] == 0; }

    FLUMEN_INLINE double& result(std::int64_t number, const Cube& cube, int field, int cell) const {
        if (answers == nullptr) return fields(field, cube.target_of(cell));
        return answers[((number * fields.count + field) << mesh.geometry.dimensions) + cell];
    }
};

/// One or both of the walls normal to an axis.
struct Walls {
    int axis;
    bool lower;
    bool upper;
};

struct WallJob {
    MeshView mesh;
    exec::FieldView fields;
    comm::List<WallCube> cubes;
    double time;
};

/// Fills cubes from a block of the same level, or with the mean of finer cells.
void copy_or_restrict(const CubeJob& job);

class Mesh;

/// What the physics decides about halos.
class HaloRules {
public:
    virtual ~HaloRules() = default;
    /// Collective. Called before each fill.
    virtual void prepare(Mesh& /*mesh*/, exec::FieldView /*fields*/) const {}
    virtual void copy_or_restrict(const CubeJob& job) const { amr::copy_or_restrict(job); }
    /// Fills cubes from coarser cells; see `foreach_coarse_cell`.
    virtual void prolong(const CubeJob& job) const = 0;
    /// Fills the halos beyond the walls normal to `axis`; see `foreach_wall_cell`.
    virtual void fill_walls(const WallJob& job, int axis) const = 0;
};

/// For flags: each fine cell takes its parent's value, and walls mirror.
const HaloRules& piecewise_constant_rules();

/// Stores the answers of other ranks.
void unpack(const CubeJob& job, const double* inbox);

}  // namespace flumen::amr
