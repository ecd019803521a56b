// Loops over the parallel velocities of a tile of points. Include this only in files that CMake lists under KERNELS.
// A GPU gives each velocity to a thread. A CPU takes a point's velocities together, in short vector loops.
#pragma once

#include "exec/for_each.hpp"
#include "solvers/gk/mesh/view.hpp"

namespace flumen::gk {

inline constexpr int most_lanes = 1024;

/// One row of f, and the two values before and after it.
struct Row {
    const double* own;
    const double* before;  // null at the end of the grid, where f is zero
    const double* after;
    int count;

    FLUMEN_INLINE double operator[](int lane) const {
        if (lane < 0) return before != nullptr ? before[lane + 2] : 0;
        if (lane >= count) return after != nullptr ? after[lane - count] : 0;
        return own[lane];
    }
};

#ifdef __CUDACC__

struct Lanes {
    /// A value for each lane, from one `each` to the next.
    struct Values {
        double value;
        FLUMEN_KERNEL double& operator[](int) { return value; }
    };
    /// A row whose lanes from -2 to `count` + 1 can be read.
    struct Padded {
        Row row;
        FLUMEN_KERNEL explicit Padded(const Row& given) : row(given) {}
        FLUMEN_KERNEL double operator[](int lane) const { return row[lane]; }
    };

    template <class Body>
    FLUMEN_KERNEL void each(const Body& body) const {
        body(lane);
    }

    FLUMEN_KERNEL void prefetch(const double*) const {}

    int lane;
};

/// Runs `body(row, lanes)`. A lane of a row always goes to the same thread.
template <class Body>
FLUMEN_KERNEL void for_each_row(const exec::Team& team, int rows, int count, const Body& body) {
    team.for_each(rows * count, [&](int n) { body(n / count, Lanes{n % count}); });
}

FLUMEN_KERNEL double lane_sum(int count, const double* values, const double* weights) {
    double sum = 0;
    for (int lane = 0; lane < count; ++lane) sum += values[lane] * weights[lane];
    return sum;
}

#else

struct Lanes {
    struct Values {
        alignas(64) double values[most_lanes];
        FLUMEN_KERNEL double& operator[](int lane) { return values[lane]; }
    };
    struct Padded {
        FLUMEN_KERNEL explicit Padded(const Row& row) {
            Lanes{row.count}.each(
                [&](int lane) { values[lead + lane] = row.own[lane] + 0.0; });  // a bare copy would become a slow call
            for (const int lane : {-2, -1, row.count, row.count + 1}) values[lead + lane] = row[lane];
        }
        FLUMEN_KERNEL double operator[](int lane) const { return values[lead + lane]; }

        static constexpr int lead = 8;
        alignas(64) double values[most_lanes + 2 * lead];
    };

    template <class Body>
    FLUMEN_KERNEL void each(const Body& body) const {
        FLUMEN_VECTOR_LOOP
        for (int lane = 0; lane < count; ++lane) body(lane);
    }
    /// The row need not exist.
    FLUMEN_KERNEL void prefetch(const double* row) const {
        for (int lane = 0; lane < count; lane += 8) __builtin_prefetch(row + lane, 0, 2);
    }

    int count;
};

template <class Body>
FLUMEN_KERNEL void for_each_row(const exec::Team&, int rows, int count, const Body& body) {
    for (int row = 0; row < rows; ++row) body(row, Lanes{count});
}

FLUMEN_KERNEL double lane_sum(int count, const double* values, const double* weights) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int lane = 0; lane < count; ++lane) sum += values[lane] * weights[lane];
    return sum;
}

#endif

/// A run of the listed points of one plane. Tiles that follow each other lie behind each other, and share mapped
/// points.
struct Tiling {
    Tiling(const MeshView& mesh, const PointList& points, int lanes)
        : list(points), planes(mesh.planes), length(std::clamp(1280 / lanes, 1, 32)) {}

    int tiles() const { return planes * ((list.most + length - 1) / length); }
    FLUMEN_INLINE int plane(int tile) const { return tile % planes; }
    FLUMEN_INLINE int count(const MeshView& mesh, int tile) const {
        return smaller(length, mesh.count(list, plane(tile)) - tile / planes * length);
    }
    FLUMEN_INLINE Spot spot(const MeshView& mesh, int tile, int n) const {
        return mesh.spot(list, plane(tile), tile / planes * length + n);
    }

    PointList list;
    int planes;
    int length;
};

template <class T>
inline constexpr int doubles_in = (sizeof(T) + sizeof(double) - 1) / sizeof(double);

}  // namespace flumen::gk
