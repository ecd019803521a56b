#include "solvers/amr/mesh/halo.hpp"

#include <array>
#include <limits>

#include "exec/algorithms.hpp"
#include "exec/for_each.hpp"

namespace flumen::amr {
namespace {

/// The lists of cubes, in the order in which their patches lie.
enum CubeList : std::int8_t { none = -1, copied, prolonged, walled, list_count };

FLUMEN_INLINE CubeList list_of(Beside beside) {
    if (beside == Beside::nothing || beside == Beside::local) return none;
    if (beside == Beside::coarser) return prolonged;
    return beside == Beside::wall ? walled : copied;
}

/// The cubes of a patch along each axis.
FLUMEN_INLINE Int3 patch_shape(const Geometry& geometry, const Int3& offset) {
    const int half = geometry.block() / 2;
    return {offset[0] == 0 ? half : 1, offset[1] == 0 ? half : 1,
            offset[2] == 0 && geometry.dimensions == 3 ? half : 1};
}

/// The cubes that one leaf adds to a list, in the directions before `end`.
FLUMEN_INLINE int cubes_before(const TreeView& tree, int leaf, CubeList list, int end) {
    int cubes = 0;
#ifdef __CUDACC__
#pragma unroll
#else
#pragma GCC unroll 27
#endif
    for (int direction = 0; direction < direction_count; ++direction) {
        const Int3 shape = patch_shape(tree.geometry, offset_of(direction));
        if (direction < end && list_of(tree.beside[leaf * direction_count + direction]) == list)
            cubes += shape[0] * shape[1] * shape[2];
    }
    return cubes;
}

struct Builder {
    TreeView tree;
    const int* starts;  // [list][leaf]
    Vec<int, list_count> list_starts;
    int first_cell;
    Link* links;
    Vec<comm::Requests<Cube>::Draft, 2> drafts;
    WallCube* walls;
    int* rounds_needed;  // null on one rank

    FLUMEN_KERNEL void link_to_block(int entry, const Int3& offset) const {
        const int block = tree.geometry.block();
        Link link{tree.leaves[tree.neighbors[entry]].slot * tree.geometry.block_cells(),
                  static_cast<std::uint16_t>(block), static_cast<std::uint16_t>(block * block)};
        link.origin = link.cell(-offset[0] * block, -offset[1] * block, -offset[2] * block);
        links[entry] = link;
    }

    /// Of several walls, the last axis fills the patch, from halos that the others have filled.
    FLUMEN_KERNEL int wall_face(BlockKey key, const Int3& offset) const {
        tree.geometry.shift(key, offset);
        int face = 0;
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis)
            if (tree.geometry.is_beyond_wall(key, axis)) face = 2 * axis + static_cast<int>(offset[axis] > 0);
        return face;
    }

    /// Asks for the cube whose first cell is `at`.
    FLUMEN_KERNEL void request(int entry, const Link& link, const Int3& at, int place) const {
        const int leaf = entry / direction_count;
        const int direction = entry % direction_count;
        const Beside beside = tree.beside[entry];
        const BlockKey key = tree.leaves[leaf].key;
        const int block = tree.geometry.block();
        Cube cube{0, leaf, link.cell(at[0], at[1], at[2]), link.stride_y, link.stride_z, {}, beside == Beside::finer};
        int child = 0;
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            int from = at[axis] & (block - 1);
            if (beside == Beside::coarser) from = ((key.at[axis] * block + at[axis]) >> 1) & (block - 1);
            if (beside == Beside::finer) {
                child |= static_cast<int>(2 * from >= block) << axis;
                from = 2 * from & (block - 1);
            }
            cube.from[axis] = static_cast<std::uint8_t>(from);
        }
        const int source =
            beside == Beside::finer ? tree.finer_neighbor(leaf, direction, child) : tree.neighbors[entry];
        cube.source = tree.leaves[source].index;
        (beside == Beside::coarser ? drafts[prolonged] : drafts[copied]).set(place, cube, tree.leaves[source].rank);
        const int rounds = static_cast<int>(beside == Beside::coarser) + static_cast<int>(source >= tree.count);
        if (rounds_needed != nullptr && rounds > 0) exec::atomic_max(rounds_needed + leaf, rounds);
    }

    FLUMEN_KERNEL void operator()(int entry) const {
        const int leaf = entry / direction_count;
        const Int3 offset = offset_of(entry % direction_count);
        const Beside beside = tree.beside[entry];
        const CubeList list = list_of(beside);
        if (beside == Beside::local) link_to_block(entry, offset);
        if (list == none) return;

        const int first_cube =
            starts[list * tree.count + leaf] + cubes_before(tree, leaf, list, entry % direction_count);
        const Int3 shape = patch_shape(tree.geometry, offset);
        Int3 corner{};
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis)
            corner[axis] = offset[axis] < 0 ? -halo_width : offset[axis] * tree.geometry.block();
        Link link{first_cell + (first_cube << tree.geometry.dimensions), static_cast<std::uint16_t>(2 * shape[0]),
                  static_cast<std::uint16_t>(4 * shape[0] * shape[1])};
        link.origin = link.cell(-corner[0], -corner[1], -corner[2]);
        links[entry] = link;

        int place =
            first_cube - (list == copied ? 0 : (list == prolonged ? list_starts[prolonged] : list_starts[walled]));
        const int face = list == walled ? wall_face(tree.leaves[leaf].key, offset) : 0;
        for (int k = corner[2]; k < corner[2] + 2 * shape[2]; k += 2)
            for (int j = corner[1]; j < corner[1] + 2 * shape[1]; j += 2)
                for (int i = corner[0]; i < corner[0] + 2 * shape[0]; i += 2, ++place) {
                    if (list != walled) {
                        request(entry, link, {i, j, k}, place);
                        continue;
                    }
                    walls[place] = {
                        leaf,
                        {static_cast<std::int8_t>(i), static_cast<std::int8_t>(j), static_cast<std::int8_t>(k)},
                        static_cast<std::uint8_t>(face)};
                }
    }
};

}  // namespace

std::int64_t Halo::build(const TreeView& tree, std::int64_t first_cell) {
    leaf_count_ = tree.count;
    starts_.resize(static_cast<std::size_t>(list_count) * leaf_count_);
    int* counts = starts_.data();
    exec::for_each("halo.count", starts_.count(), [=] FLUMEN_DEVICE(int i) {
        counts[i] = cubes_before(tree, i % tree.count, static_cast<CubeList>(i / tree.count), direction_count);
    });
    std::array<int, list_count> ends{};
    exec::exclusive_scan(starts_, ends);
    const int total = ends[walled];
    const Vec<int, list_count> list_starts{0, ends[copied], ends[prolonged]};
    const std::int64_t cells = std::int64_t{total} << tree.geometry.dimensions;
    if (first_cell + cells > std::numeric_limits<int>::max())
        throw exec::OutOfMemory("one rank would hold more than 2^31 cells, which is its limit");

    links_.resize(static_cast<std::size_t>(leaf_count_) * direction_count);
    walls_.resize(static_cast<std::size_t>(total - list_starts[walled]));
    if (!alone_) rounds_needed_.assign_bytes(static_cast<std::size_t>(leaf_count_), 0);
    exec::for_each(
        "halo.build", links_.count(),
        Builder{tree,
                starts_.data(),
                list_starts,
                static_cast<int>(first_cell),
                links_.data(),
                {copied_.draft(list_starts[prolonged]), prolonged_.draft(list_starts[walled] - list_starts[prolonged])},
                walls_.data(),
                rounds_needed_.data()});
    copied_.send();
    prolonged_.send();
    if (!alone_) exec::group_by_key(rounds_needed_, 3, by_rounds_, round_starts_);
    mesh_ = {tree.geometry, tree.leaves, links_.data(), tree.beside};
    return cells;
}

void Halo::fill(exec::FieldView fields, const HaloFill& how) {
    const int width = fields.count << mesh_.geometry.dimensions;
    const auto fill_walls = [&] {
        for (int axis = 0; axis < mesh_.geometry.dimensions; ++axis)
            if (!mesh_.geometry.periodic[axis]) how.rules.fill_walls(wall_job(fields, how.time), axis);
    };
    const auto work_on = [&](int rounds) {
        if (alone_ || !how.work) return;
        how.work({by_rounds_.data() + round_starts_[rounds], round_starts_[rounds + 1] - round_starts_[rounds]});
    };
    const auto exchange = [&](comm::Requests<Cube>& requests, int round,
                              const std::function<void(const CubeJob&)>& supply) {
        supply({mesh_, fields, requests.served(), requests.answers(width), nullptr});
        requests.start();
        supply({mesh_, fields, requests.local(), nullptr, how.only_where});
        if (round == 0 || requests.local().count > 0) fill_walls();
        work_on(round);
        unpack({mesh_, fields, requests.awaited(), nullptr, nullptr}, requests.finish());
        if (requests.awaited().count > 0) fill_walls();
    };

    exchange(copied_, 0, [&](const CubeJob& job) { how.rules.copy_or_restrict(job); });
    exchange(prolonged_, 1, [&](const CubeJob& job) { how.rules.prolong(job); });
    work_on(2);
    if (alone_ && how.work) how.work({nullptr, leaf_count_});
}

}  // namespace flumen::amr
