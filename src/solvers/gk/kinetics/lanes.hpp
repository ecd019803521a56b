// Loops over the parallel velocities of a tile of points. Include this only in files that CMake lists under KERNELS.
// A GPU gives a thread one or two. A CPU takes a point's velocities together, in short vector loops.
#pragma once

#include <type_traits>

#include "exec/device.hpp"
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

    FLUMEN_INLINE const double* find(int lane) const {
        if (lane < 0) return before != nullptr ? before + (lane + 2) : nullptr;
        if (lane >= count) return after != nullptr ? after + (lane - count) : nullptr;
        return own + lane;
    }
};

#ifdef __CUDACC__

// A GPU would start all the loads of an unrolled loop at once, and run out of registers.
#define FLUMEN_UNROLL_ON_CPU _Pragma("unroll 1")

/// A velocity's place in its row, and among those of its thread.
struct Lane {
    int index;
    int slot;

    FLUMEN_KERNEL operator int() const { return index; }
    FLUMEN_KERNEL Lane operator+(int step) const { return {index + step, slot + step}; }
    FLUMEN_KERNEL Lane operator-(int step) const { return *this + -step; }
};

/// A thread's velocities: one, or a pair, which is loaded and stored in one piece.
template <int width>
struct LanesOf {
    template <int margin>
    struct Window {
        double values[width + 2 * margin];
        FLUMEN_KERNEL double& operator[](Lane lane) { return values[margin + lane.slot]; }
        FLUMEN_KERNEL double operator[](Lane lane) const { return values[margin + lane.slot]; }
    };
    /// A value for each lane, from one `each` to the next.
    using Values = Window<0>;
    /// A row whose lanes from -2 to `count` + 1 can be read.
    struct Padded : Window<2> {
        FLUMEN_KERNEL Padded(const Row& row, const LanesOf& lanes) {
            FLUMEN_UNROLL
            for (int n = 0; n < width + 4; n += width) {
                const double* source = row.find(lanes.first + n - 2);
                const Values part = source != nullptr ? LanesOf{0}.read(source) : Values{};
                for (int slot = 0; slot < width; ++slot) this->values[n + slot] = part.values[slot];
            }
        }
    };

    template <class Body>
    FLUMEN_KERNEL void each(const Body& body) const {
        FLUMEN_UNROLL
        for (int slot = 0; slot < width; ++slot) body(Lane{first + slot, slot});
    }
    /// The load starts here, so reading several rows before using any hides their latency.
    FLUMEN_KERNEL Values read(const double* row) const {
        if constexpr (width == 2) {
            const double2 pair = __ldg(reinterpret_cast<const double2*>(row + first));
            return {{pair.x, pair.y}};
        } else {
            return {{__ldg(row + first)}};
        }
    }
    /// Stores `value(lane)`, as the first thing to leave the cache. The launch must not read it again.
    template <class Value>
    FLUMEN_KERNEL void write(double* row, const Value& value) const {
        if constexpr (width == 2)
            __stcs(reinterpret_cast<double2*>(row + first), {value(Lane{first, 0}), value(Lane{first + 1, 1})});
        else
            __stcs(row + first, value(Lane{first, 0}));
    }
    FLUMEN_KERNEL void prefetch(const double*) const {}
    /// Any row, in any memory and at any alignment, to be indexed by these lanes.
    template <class T>
    FLUMEN_KERNEL T* within(T* row) const {
        return row;
    }

    int first;
};

template <int width>
using PieceOf = LanesOf<width>;

/// Runs `body(row, lanes)`. A lane of a row always goes to the same thread.
template <int width = 1, class Body>
FLUMEN_KERNEL void for_each_row(const exec::Team& team, int rows, int count, const Body& body) {
    const int threads = count / width;
    team.for_each(rows * threads, [&](int n) { body(n / threads, LanesOf<width>{n % threads * width}); });
}

template <int width, class Body>
FLUMEN_KERNEL void for_each_piece(const exec::Team& team, int rows, int count, const Body& body) {
    for_each_row<width>(team, rows, count, body);
}

FLUMEN_KERNEL double lane_sum(int count, const double* values, const double* weights) {
    double sum = 0;
    for (int lane = 0; lane < count; ++lane) sum += values[lane] * weights[lane];
    return sum;
}

#else

#define FLUMEN_UNROLL_ON_CPU FLUMEN_UNROLL

using Lane = int;

template <int>
struct LanesOf {
    struct Values {
        alignas(64) double values[most_lanes];
        FLUMEN_KERNEL double& operator[](int lane) { return values[lane]; }
    };
    struct Padded {
        FLUMEN_KERNEL Padded(const Row& row, const LanesOf& lanes) {
            lanes.each(
                [&](int lane) { values[lead + lane] = row.own[lane] + 0.0; });  // a bare copy would become a slow call
            for (const int lane : {-2, -1, row.count, row.count + 1})
                values[lead + lane] = row.find(lane) != nullptr ? *row.find(lane) : 0;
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
    FLUMEN_KERNEL const double* read(const double* row) const { return row; }
    template <class Value>
    FLUMEN_KERNEL void write(double* row, const Value& value) const {
        each([&](int lane) { row[lane] = value(lane); });
    }
    /// The row need not exist.
    FLUMEN_KERNEL void prefetch(const double* row) const {
        for (int lane = 0; lane < count; lane += 8) __builtin_prefetch(row + lane, 0, 2);
    }

    int count;
};

template <int width = 1, class Body>
FLUMEN_KERNEL void for_each_row(const exec::Team&, int rows, int count, const Body& body) {
    for (int row = 0; row < rows; ++row) body(row, LanesOf<width>{count});
}

/// Eight lanes of a row, which is short. Their values stay in registers from one `each` to the next.
template <int>
struct PieceOf {
    static constexpr int length = 8;
    using Values = Vec<double, length>;

    template <class Body>
    FLUMEN_KERNEL void each(const Body& body) const {
        FLUMEN_VECTOR_LOOP
#pragma GCC unroll 1
        for (int lane = 0; lane < length; ++lane) body(lane);
    }
    template <class T>
    FLUMEN_KERNEL T* within(T* row) const {
        return row + first;
    }
    FLUMEN_KERNEL const double* read(const double* row) const { return within(row); }
    template <class Value>
    FLUMEN_KERNEL void write(double* row, const Value& value) const {
        each([&](int lane) { within(row)[lane] = value(lane); });
    }
    FLUMEN_KERNEL void prefetch(const double* row) const { __builtin_prefetch(within(row), 0, 2); }

    int first;
};

/// As `for_each_row`, for rows of eight lanes or more. The last two pieces may overlap, so `body` must not accumulate.
template <int width, class Body>
FLUMEN_KERNEL void for_each_piece(const exec::Team&, int rows, int count, const Body& body) {
    constexpr int length = PieceOf<width>::length;
    for (int row = 0; row < rows; ++row)
        for (int first = 0; first < count; first += length) body(row, PieceOf<width>{smaller(first, count - length)});
}

FLUMEN_KERNEL double lane_sum(int count, const double* values, const double* weights) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int lane = 0; lane < count; ++lane) sum += values[lane] * weights[lane];
    return sum;
}

#endif

using Lanes = LanesOf<1>;

/// Calls `launch(width)` with the lanes that a thread takes in a hot kernel. Rows of an odd length have no pairs.
template <class Launch>
void with_width(int count, const Launch& launch) {
    if constexpr (exec::on_gpu) {
        if (count % 2 == 0) return launch(std::integral_constant<int, 2>{});
    }
    launch(std::integral_constant<int, 1>{});
}

/// A run of the listed points of one plane. Tiles that follow each other lie behind each other, and share mapped
/// points.
struct Tiling {
    Tiling(const MeshView& mesh, const PointList& points, int lanes)
        : list(points), planes(mesh.planes), length(std::clamp(1280 / lanes, 1, 32)) {}

    void shorten(int most) { length = std::clamp(most, 1, length); }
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
