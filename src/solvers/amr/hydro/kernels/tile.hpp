// The loops of a march along z through a tile of columns. A few planes of each variable lie in the team's scratch.
// A stage is a function of one place in the plane: on the GPU each thread has a place, and the CPU sweeps over them.
#pragma once

#include "exec/for_each.hpp"
#include "solvers/amr/mesh/view.hpp"

namespace flumen::amr {

/// Cells of a plane, counted from the tile's first; the ends are left out.
struct Area {
    int i_begin;
    int i_end;
    int j_begin;
    int j_end;
};

/// N variables, `step` apart. With a `spread` of zero they are one thread's registers.
template <int N, int step, int spread = 1>
struct Planes {
    double* first;

    FLUMEN_KERNEL double& operator()(int n, std::ptrdiff_t p) const { return first[n * step + p * spread]; }

    FLUMEN_KERNEL Vec<double, N> read(std::ptrdiff_t p) const {
        Vec<double, N> values;
        FLUMEN_UNROLL
        for (int n = 0; n < N; ++n) values[n] = (*this)(n, p);
        return values;
    }

    FLUMEN_KERNEL void write(std::ptrdiff_t p, const Vec<double, N>& values) const {
        FLUMEN_UNROLL
        for (int n = 0; n < N; ++n) (*this)(n, p) = values[n];
    }
};

#ifdef __CUDACC__

template <int width, int height, int resident_>
struct Tile {
    using Place = int;
    static constexpr int resident = resident_;  // thread blocks on a multiprocessor, which bounds the registers
    static constexpr int pitch = width + 2 * halo_width;
    static constexpr int plane = pitch * (height + 2 * halo_width);
    static constexpr int padding = 2 * pitch;
    static constexpr int most_threads = (pitch * (height + 2) + 31) / 32 * 32;
    template <int N>
    using Own = Planes<N, 1, 0>;

    int nx;
    int ny;

    FLUMEN_INLINE explicit Tile(int block) : nx(smaller(block, width)), ny(smaller(block, height)) {}
    FLUMEN_INLINE int threads() const { return (pitch * (ny + 2) + 31) / 32 * 32; }
    FLUMEN_KERNEL static void barrier() { __syncthreads(); }

    /// Runs `stage` at each place of `area`, and at others, where what it writes is not used.
    template <auto stage, class March>
    FLUMEN_KERNEL static void sweep(March& march, const Area& /*area*/) {
        (march.*stage)(static_cast<int>(threadIdx.x) + pitch);
    }

    /// Calls `body(p, i, j)` for exactly those places.
    template <class Body>
    FLUMEN_KERNEL static void foreach_place(const Area& area, const Body& body) {
        const int i = static_cast<int>(threadIdx.x % pitch) - halo_width;
        const int j = static_cast<int>(threadIdx.x / pitch) - 1;
        if (i >= area.i_begin && i < area.i_end && j >= area.j_begin && j < area.j_end)
            body(static_cast<int>(threadIdx.x) + pitch, i, j);
    }

    /// Likewise, in vector loops on the CPU.
    template <auto stage, class March>
    FLUMEN_KERNEL static void sweep_rows(March& march, const Area& area) {
        foreach_place(area, [&](int p, int i, int j) { (march.*stage)(p, i, j); });
    }

    /// Calls `body(p, i, j, index)` for the cells of plane k with their halo. `corner` is the tile's first.
    template <class Body>
    FLUMEN_KERNEL void foreach_cell(const MeshView& mesh, int leaf, const Int3& corner, const Body& body) const {
#pragma unroll 1
        for (int p = threadIdx.x; p < pitch * (ny + 2 * halo_width); p += blockDim.x) {
            const int i = p % pitch - halo_width;
            const int j = p / pitch - halo_width;
            if (i < nx + halo_width) body(p, i, j, mesh.cell(leaf, corner[0] + i, corner[1] + j, corner[2]));
        }
    }
};

#else

struct Tile {
    using Place = std::ptrdiff_t;
    static constexpr int plane = 744;  // 36 x 20, and room for loops to run to a whole vector
    static constexpr int padding = 48;
    template <int N>
    using Own = Planes<N, plane>;

    int nx;
    int ny;
    std::ptrdiff_t pitch;

    explicit Tile(int block) : nx(block), ny(smaller(block, 16)), pitch(block + 2 * halo_width) {}
    static void barrier() {}
    Place place(int i, int j) const { return i + halo_width + (j + halo_width) * pitch; }

    template <auto stage, class March>
    [[gnu::noinline, gnu::flatten]] void sweep(const March& march, const Area& area) const {
        March own = march;  // so that the compiler knows that no store changes it
        const Place begin = place(area.i_begin, area.j_begin) / 8 * 8;
        const Place count = (place(area.i_end, area.j_end - 1) + 7 - begin) / 8 * 8;
        FLUMEN_VECTOR_LOOP
        for (Place n = 0; n < count; ++n) (own.*stage)(begin + n);
    }

    template <class Body>
    void foreach_place(const Area& area, const Body& body) const {
        for (int j = area.j_begin; j < area.j_end; ++j)
            for (int i = area.i_begin; i < area.i_end; ++i) body(place(i, j), i, j);
    }

    template <auto stage, class March>
    [[gnu::noinline, gnu::flatten]] void sweep_rows(const March& march, const Area& area) const {
        March own = march;
        const Place count = (area.i_end - area.i_begin) / 4 * 4;
        for (int j = area.j_begin; j < area.j_end; ++j) {
            const Place row = place(area.i_begin, j);
            const Place first = area.i_begin;
            FLUMEN_VECTOR_LOOP
            for (Place n = 0; n < count; ++n) (own.*stage)(row + n, first + n, j);
        }
    }

    template <class Body>
    [[gnu::flatten]] void foreach_cell(const MeshView& mesh, int leaf, const Int3& corner, const Body& body) const {
        const int width = nx;
        for (int j = -halo_width; j < ny + halo_width; ++j) {
            const auto piece = [&](int first, int count) {
                const Place p = place(first, j);
                const std::ptrdiff_t index = mesh.cell(leaf, corner[0] + first, corner[1] + j, corner[2]);
                FLUMEN_VECTOR_LOOP
                for (int i = 0; i < count; ++i) body(p + i, first + i, j, index + i);
            };
            piece(-halo_width, halo_width);
            piece(0, width / 4 * 4);
            piece(width, halo_width);
        }
    }
};

#endif

}  // namespace flumen::amr
