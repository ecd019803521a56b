#include "solvers/amr/mesh/remap.hpp"

#include <array>

#include "exec/select.hpp"

namespace flumen::amr {
namespace {

/// Lists the cubes of the new blocks: first the children of refined leaves, then the merged families.
void list_cubes(const Geometry& geometry, const int* parents, const int* slots, int children_made, int created,
                Cube* cubes) {
    const int shift = (geometry.block_shift - 1) * geometry.dimensions;
    exec::for_each("remap.cubes", std::int64_t{created} << shift, [=] FLUMEN_DEVICE(std::int64_t item) {
        const int made = static_cast<int>(item >> shift);
        const int block = geometry.block();
        const int half = block / 2;
        const int n = static_cast<int>(item) & ((1 << shift) - 1);
        const Int3 at{2 * (n % half), 2 * (n / half % half), 2 * (n / half / half)};
        const bool merges = made >= children_made;
        Cube cube{parents[made],
                  0,
                  slots[made] * geometry.block_cells() + at[0] + block * (at[1] + block * at[2]),
                  static_cast<std::uint16_t>(block),
                  static_cast<std::uint16_t>(block * block),
                  {},
                  merges};
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const int upper = made % geometry.children() >> axis & 1;
            cube.from[axis] = static_cast<std::uint8_t>(merges ? 2 * at[axis] % block : (upper * block + at[axis]) / 2);
            if (merges && at[axis] >= half) cube.source += 1 << axis;
        }
        cubes[item] = cube;
    });
}

}  // namespace

const int* FreeSlots::find(const Leaf* leaves, int count, int slot_count) {
    is_free_.resize(static_cast<std::size_t>(slot_count));
    int* is_free = is_free_.data();
    exec::for_each("slots.clear", slot_count, [=] FLUMEN_DEVICE(int slot) { is_free[slot] = 1; });
    exec::for_each("slots.mark", count, [=] FLUMEN_DEVICE(int leaf) { is_free[leaves[leaf].slot] = 0; });
    exec::select_marked(is_free_, free_);
    return free_.data();
}

void Remap::plan(const TreeView& tree, const int* levels) {
    levels_ = levels;
    children_ = tree.geometry.children();
    is_refined_.resize(static_cast<std::size_t>(tree.count));
    before_.resize(2 * is_refined_.size());
    int* is_refined = is_refined_.data();
    int* counts = before_.data();
    exec::for_each("remap.count", tree.count, [=] FLUMEN_DEVICE(int leaf) {
        const BlockKey key = tree.leaves[leaf].key;
        counts[leaf] = is_refined[leaf] = static_cast<int>(levels[leaf] > key.level);
        counts[tree.count + leaf] = static_cast<int>(levels[leaf] < key.level && key.child_number() == 0);
    });
    std::array<int, 2> ends{};
    exec::exclusive_scan(before_, ends);
    refined_ = ends[0];
    merged_ = ends[1] - ends[0];
}

void Remap::apply(const MeshView& mesh, const int* free_slots, exec::Array<Leaf>& next) {
    const int count = is_refined_.count();
    const int children = children_;
    const int refined = refined_;
    const int children_made = refined_ * children_;
    next.resize(static_cast<std::size_t>(count + (std::int64_t{children} - 1) * (refined_ - merged_)));
    parents_.resize(static_cast<std::size_t>(created()));
    const int* levels = levels_;
    const int* before = before_.data();
    int* parents = parents_.data();
    Leaf* leaves = next.data();
    exec::for_each("remap.leaves", count, [=] FLUMEN_DEVICE(int index) {
        Leaf leaf = mesh.leaves[index];
        const int merged_before = before[count + index] - refined;
        Leaf* place = leaves + (index + (children - 1) * (before[index] - merged_before));
        const auto create = [&](int made, const BlockKey& key) {
            parents[made] = index;
            return Leaf{.key = key, .slot = free_slots[made], .rank = 0, .index = 0, .fresh = 1};
        };
        leaf.fresh = 0;
        if (levels[index] == leaf.key.level)
            *place = leaf;
        else if (levels[index] > leaf.key.level)
            for (int child = 0; child < children; ++child)
                place[child] = create(before[index] * children + child, leaf.key.child(child));
        else if (leaf.key.child_number() == 0)
            *place = create(children_made + merged_before, leaf.key.parent());
    });

    const int per_block = mesh.geometry.block_cells() / children;
    cubes_.resize(parents_.size() * per_block);
    list_cubes(mesh.geometry, parents, free_slots, children_made, created(), cubes_.data());
}

void Remap::fill(const MeshView& mesh, exec::FieldView fields, const HaloRules& rules) const {
    const int prolonged = refined_ * mesh.geometry.block_cells();
    rules.prolong({mesh, fields, {cubes_.data(), prolonged}, nullptr, nullptr, true});
    rules.copy_or_restrict(
        {mesh, fields, {cubes_.data() + prolonged, cubes_.count() - prolonged}, nullptr, nullptr, true});
}

}  // namespace flumen::amr
