// The shape of the domain, and the address of a block in the octree.
#pragma once

#include <cstdint>

#include "exec/intrinsics.hpp"

namespace flumen::amr {

/// Cells of neighbouring data around each block.
inline constexpr int halo_width = 2;

/// The 3 x 3 x 3 directions from a block, x fastest. In 2D only those with dz = 0 are used.
inline constexpr int direction_count = 27;
inline constexpr int no_direction = 13;

FLUMEN_INLINE constexpr int direction_of(int dx, int dy, int dz) { return no_direction + dx + 3 * dy + 9 * dz; }
FLUMEN_INLINE constexpr Int3 offset_of(int direction) {
    return {direction % 3 - 1, direction / 3 % 3 - 1, direction / 9 - 1};
}

/// Faces are numbered 2 axis + side, the lower side first.
inline constexpr int face_count = 6;

FLUMEN_INLINE constexpr int direction_of_face(int face) {
    const int step = face < 2 ? 1 : (face < 4 ? 3 : 9);
    return face % 2 == 0 ? no_direction - step : no_direction + step;
}

/// The position of a block, counted in blocks of its own level.
struct BlockKey {
    Int3 at;
    int level;

    FLUMEN_INLINE bool operator==(const BlockKey& other) const {
        return at[0] == other.at[0] && at[1] == other.at[1] && at[2] == other.at[2] && level == other.level;
    }
    FLUMEN_INLINE BlockKey parent() const { return {{at[0] >> 1, at[1] >> 1, at[2] >> 1}, level - 1}; }
    /// Bit a of a child's number says that it is the upper one along axis a.
    FLUMEN_INLINE BlockKey child(int number) const {
        return {{2 * at[0] + (number & 1), 2 * at[1] + (number >> 1 & 1), 2 * at[2] + (number >> 2)}, level + 1};
    }
    FLUMEN_INLINE int child_number() const {
        return level == 0 ? 0 : (at[0] & 1) | (at[1] & 1) << 1 | (at[2] & 1) << 2;
    }
};

/// Morton order of two points, without interleaving bits that would overflow (Chan 2002).
FLUMEN_INLINE bool morton_less(const Int3& a, const Int3& b) {
    bool less = false;
    int deciding_bits = 0;
    FLUMEN_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const int bits = a[axis] ^ b[axis];
        if (bits < deciding_bits && bits < (bits ^ deciding_bits)) continue;  // they differ in a lower bit only
        deciding_bits = bits;
        less = a[axis] < b[axis];
    }
    return less;
}

struct Geometry {
    int dimensions = 3;
    int block_shift = 3;   // a block has 2^block_shift cells along an edge
    int levels = 0;        // beyond the base grid
    int local_levels = 0;  // the finest so many take steps of their own
    Int3 roots{1, 1, 1};   // blocks of the base grid
    Vec<bool, 3> periodic{};
    bool is_shell = false;  // the axes are r, θ and φ; see shell.hpp
    Real3 lower{};
    Real3 base_spacing{1, 1, 1};
    Real3 inverse_base_spacing{};  // zero along the z of a 2D mesh

    FLUMEN_INLINE int block() const { return 1 << block_shift; }
    FLUMEN_INLINE int block_cells() const { return 1 << (block_shift * dimensions); }
    FLUMEN_INLINE int face_cells() const { return 1 << (block_shift * (dimensions - 1)); }
    FLUMEN_INLINE int children() const { return 1 << dimensions; }
    FLUMEN_INLINE std::int64_t root_count() const { return std::int64_t{roots[0]} * roots[1] * roots[2]; }

    /// The leaves of a level take 2^tier steps for one of the whole mesh.
    FLUMEN_INLINE int tier(int level) const { return larger(0, level - levels + local_levels); }
    FLUMEN_INLINE double step_share(int level) const { return exec::power_of_two(-tier(level)); }

    /// Of the n-th cell of a block, x fastest.
    FLUMEN_INLINE Int3 cell_in_block(int n) const {
        return {n & (block() - 1), n >> block_shift & (block() - 1), n >> 2 * block_shift};
    }

    /// A cell of a block, counted from the domain's first.
    FLUMEN_INLINE Int3 in_domain(const BlockKey& key, const Int3& cell) const {
        return {key.at[0] * block() + cell[0], key.at[1] * block() + cell[1], key.at[2] * block() + cell[2]};
    }

    FLUMEN_INLINE double upper(int axis) const { return lower[axis] + roots[axis] * block() * base_spacing[axis]; }

    /// A 2D cell is one unit deep.
    FLUMEN_INLINE double spacing(int level, int axis) const {
        return axis < dimensions ? base_spacing[axis] * exec::power_of_two(-level) : 1;
    }
    /// The longest edge.
    FLUMEN_INLINE double cell_size(int level) const {
        return larger(larger(spacing(level, 0), spacing(level, 1)), dimensions == 3 ? spacing(level, 2) : 0);
    }
    FLUMEN_INLINE double cell_volume(int level) const {
        return spacing(level, 0) * spacing(level, 1) * spacing(level, 2);
    }

    FLUMEN_INLINE Real3 inverse_spacing(int level) const {
        const double scale = exec::power_of_two(level);
        return {inverse_base_spacing[0] * scale, inverse_base_spacing[1] * scale, inverse_base_spacing[2] * scale};
    }

    /// The centre of a cell, which may lie in the block's halo.
    FLUMEN_INLINE Real3 position(const BlockKey& key, const Int3& cell) const {
        Real3 centre{};
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis)
            if (axis < dimensions)
                centre[axis] = lower[axis] + (key.at[axis] * block() + cell[axis] + 0.5) * spacing(key.level, axis);
        return centre;
    }

    FLUMEN_INLINE bool is_beyond_wall(const BlockKey& key, int axis) const {
        return !periodic[axis] && (key.at[axis] < 0 || key.at[axis] >= roots[axis] << key.level);
    }

    /// Moves a key by up to a domain's width, wrapping where periodic. False if it ends beyond a wall.
    FLUMEN_INLINE bool shift(BlockKey& key, const Int3& by) const {
        bool inside = true;
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const int extent = roots[axis] << key.level;
            int& at = key.at[axis];
            at += by[axis];
            if (periodic[axis]) at += at < 0 ? extent : (at >= extent ? -extent : 0);
            inside = inside && !is_beyond_wall(key, axis);
        }
        return inside;
    }

    /// The lower corner of a block, in units of half a block of the finest level.
    FLUMEN_INLINE Int3 anchor(const BlockKey& key) const {
        const int up = levels + 1 - key.level;
        return {key.at[0] << up, key.at[1] << up, key.at[2] << up};
    }

    /// The n-th root block in Morton order.
    FLUMEN_INLINE BlockKey root(std::int64_t n) const {
        int size = 1;
        while (size < larger(roots[0], larger(roots[1], roots[2]))) size *= 2;
        Int3 at{};
        for (size /= 2; size > 0; size /= 2) {
            for (int octant = 0; octant < 8; ++octant) {
                Int3 corner{};
                std::int64_t held = 1;
                for (int axis = 0; axis < 3; ++axis) {
                    corner[axis] = at[axis] + (octant >> axis & 1) * size;
                    held *= larger(0, smaller(size, roots[axis] - corner[axis]));
                }
                if (n < held) {
                    at = corner;
                    break;
                }
                n -= held;
            }
        }
        return {at, 0};
    }
};

}  // namespace flumen::amr
