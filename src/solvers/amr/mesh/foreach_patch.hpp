// Stencils in several stages: a small box of cells with haloed temporaries, in shared memory or the CPU's cache.
#pragma once

#include "exec/for_each.hpp"
#include "exec/tuned.hpp"
#include "solvers/amr/mesh/mesh.hpp"

namespace flumen::amr {

struct PatchShape {
    int halo;  // at most `halo_width`
    int temporaries;
    bool adds_up = false;  // then the rounding depends on the size of a patch, which must not be tuned
};

/// Each loop ends with a barrier, so the next may read what it wrote.
struct Patch {
    const MeshView& mesh;
    exec::Team team;
    int leaf;
    BlockKey key;
    Int3 first;  // cell, within the block
    int edge;
    int halo;

    FLUMEN_KERNEL bool is_3d() const { return mesh.geometry.dimensions == 3; }

    /// The step in a temporary to the next cell along an axis; zero along the z of a 2D mesh.
    FLUMEN_KERNEL int stride(int axis) const {
        const int side = edge + 2 * halo;
        return axis == 0 ? 1 : (axis == 1 ? side : (is_3d() ? side * side : 0));
    }

    FLUMEN_KERNEL double* temporary(int number) const {
        const int side = edge + 2 * halo;
        return team.scratch + static_cast<std::ptrdiff_t>(number) * side * side * (is_3d() ? side : 1);
    }

    /// Calls `body(p, at)` for the patch's cells and `below` and `above` more along each axis.
    /// p is the cell's place in the temporaries, and `at` its place in the block.
    template <class Body>
    FLUMEN_KERNEL void foreach_place(const Int3& below, const Int3& above, const Body& body) const {
        const Int3 low{-below[0], -below[1], is_3d() ? -below[2] : 0};
        const Int3 size{edge + above[0] - low[0], edge + above[1] - low[1], is_3d() ? edge + above[2] - low[2] : 1};
#ifdef __CUDACC__
        const unsigned per_row = (1U << 20) / size[0] + 1;  // divides numbers this small by multiplying
        const unsigned per_plane = (1U << 20) / size[1] + 1;
        team.for_each(size[0] * size[1] * size[2], [&](int n) {
            const int row = static_cast<int>(n * per_row >> 20);
            const int plane = static_cast<int>(row * per_plane >> 20);
            const Int3 at{low[0] + n - row * size[0], low[1] + row - plane * size[1], low[2] + plane};
            body(place_of(at[0], at[1], at[2]), Int3{first[0] + at[0], first[1] + at[1], first[2] + at[2]});
        });
#else
        for (int k = low[2]; k < low[2] + size[2]; ++k)
            for (int j = low[1]; j < low[1] + size[1]; ++j) {
                const int row = place_of(low[0], j, k);
                team.for_each(size[0],
                              [&](int i) { body(row + i, Int3{first[0] + low[0] + i, first[1] + j, first[2] + k}); });
            }
#endif
        team.barrier();
    }

    /// Calls `body(p, index)` for the patch's cells and `reach` more on each side; `index` is into the fields.
    template <class Body>
    FLUMEN_KERNEL void foreach_cell(int reach, const Body& body) const {
#ifdef __CUDACC__
        foreach_place({reach, reach, reach}, {reach, reach, reach},
                      [&](int p, const Int3& at) { body(p, mesh.cell(leaf, at)); });
#else
        // A row is contiguous in the fields but for its two ends.
        for (int k = is_3d() ? -reach : 0; k < (is_3d() ? edge + reach : 1); ++k)
            for (int j = -reach; j < edge + reach; ++j) {
                const auto index = [&](int i) { return mesh.cell(leaf, first[0] + i, first[1] + j, first[2] + k); };
                const int row = place_of(0, j, k);
                const int start = index(0);
                team.for_each(edge, [&](int i) { body(row + i, start + i); });
                for (int n = 0; n < 2 * reach; ++n) {
                    const int i = n < reach ? -1 - n : edge + n - reach;
                    body(row + i, index(i));
                }
            }
#endif
    }

private:
    FLUMEN_KERNEL int place_of(int i, int j, int k) const {
        return i + halo + (j + halo) * stride(1) + (k + halo) * stride(2);
    }
};

/// The fields that `body` reads beyond a block must have their halos filled.
template <class Body>
void foreach_patch(const char* name, const Mesh& mesh, PatchShape shape, const Body& body) {
    const MeshView view = mesh.view();
    const bool is_3d = view.geometry.dimensions == 3;
    const std::int64_t cells = std::int64_t{mesh.blocks().count} * view.geometry.block_cells();
    if (cells == 0) return;
    const int usual_shift = !is_3d ? 5 : (exec::on_gpu ? 3 : 4);
    const auto within_block = [&](int shift) { return smaller(view.geometry.block_shift, shift); };
    const int edge_shift =
        shape.adds_up
            ? within_block(usual_shift)
            : exec::tuned(name, "log2 of a patch's edge", cells,
                          {within_block(usual_shift), within_block(usual_shift - 1), within_block(usual_shift + 1)});
    const int split = view.geometry.block_shift - edge_shift;  // a block has 2^split patches along an edge
    const int side = (1 << edge_shift) + 2 * shape.halo;
    const int doubles = shape.temporaries * side * side * (is_3d ? side : 1);
    const exec::TileShape tile{.scratch_doubles = doubles, .gpu_threads = doubles > 3000 ? 256 : 128};
    exec::for_each_tile(
        name, mesh.blocks().count << split * view.geometry.dimensions, tile, [=] FLUMEN_DEVICE(const exec::Team& team) {
            const int leaf = team.tile >> split * view.geometry.dimensions;
            const auto first = [&](int axis) { return (team.tile >> split * axis & ((1 << split) - 1)) << edge_shift; };
            body(Patch{view,
                       team,
                       leaf,
                       view.leaves[leaf].key,
                       {first(0), first(1), is_3d ? first(2) : 0},
                       1 << edge_shift,
                       shape.halo});
        });
}

}  // namespace flumen::amr
