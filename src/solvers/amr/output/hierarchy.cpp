#include "solvers/amr/output/hierarchy.hpp"

#include <algorithm>
#include <map>

#include "io/workers.hpp"

namespace flumen::amr {
namespace {

struct MortonOrder {
    bool operator()(const Int3& a, const Int3& b) const { return morton_less(a, b); }
};

/// Appends a block's values at half the resolution.
void append_restricted(std::vector<double>& out, const Geometry& geometry, const Hierarchy::Block& block,
                       std::size_t fields) {
    const std::ptrdiff_t row = geometry.block();
    const std::ptrdiff_t plane = row * row;
    const bool is_3d = geometry.dimensions == 3;
    const auto square = [&](const double* p) { return (p[0] + p[1]) + (p[row] + p[row + 1]); };
    const double* end = block.values + fields * geometry.block_cells();
    for (const double* slab = block.values; slab != end; slab += is_3d ? 2 * plane : plane)
        for (const double* line = slab; line != slab + plane; line += 2 * row)
            for (const double* p = line; p != line + row; p += 2)
                out.push_back(is_3d ? 0.125 * (square(p) + square(p + plane)) : 0.25 * square(p));
}

void place_in_parent(double* parent, const Geometry& geometry, int child, const double* restricted,
                     std::size_t fields) {
    const std::ptrdiff_t row = geometry.block();
    const std::ptrdiff_t half = row / 2;
    parent += half * ((child & 1) + row * ((child >> 1 & 1) + row * (child >> 2)));
    for (std::size_t field = 0; field < fields; ++field, parent += geometry.block_cells())
        for (std::ptrdiff_t k = 0; k < (geometry.dimensions == 3 ? half : 1); ++k)
            for (std::ptrdiff_t j = 0; j < half; ++j, restricted += half)
                std::copy_n(restricted, half, parent + row * (j + row * k));
}

bool reaches_into(const Geometry& geometry, const BlockKey& key, const Region& region) {
    for (int axis = 0; axis < geometry.dimensions; ++axis) {
        const double size = geometry.block() * geometry.spacing(key.level, axis);
        const double lower = geometry.lower[axis] + key.at[axis] * size;
        if (lower > region.upper[axis] || lower + size < region.lower[axis]) return false;
    }
    return true;
}

}  // namespace

Hierarchy::Hierarchy(const StagedLeaves& leaves, const Region& region, const comm::Communicator& ranks)
    : leaves_(leaves), levels_(static_cast<std::size_t>(leaves.geometry.levels) + 1) {
    const std::size_t block_size = fields().size() * geometry().block_cells();
    for (std::size_t n = 0; n < leaves.keys.size(); ++n)
        levels_[leaves.keys[n].level].blocks.push_back(
            {leaves.keys[n], leaves.values + n * block_size, true, static_cast<int>(n)});
    const auto anchors =
        ranks.all_gather(leaves.keys.empty() ? Int3{-1, -1, -1} : geometry().anchor(leaves.keys.front()));
    for (int rank = 0; rank < ranks.size(); ++rank)
        if (anchors[rank][0] >= 0) cuts_.emplace_back(anchors[rank], rank);

    for (int level = geometry().levels; level > 0; --level) add_parents(level, ranks);
    for (auto& level : levels_) {
        std::erase_if(level.blocks, [&](const Block& block) { return !reaches_into(geometry(), block.key, region); });
        level.first = static_cast<std::size_t>(ranks.sum_before(std::ssize(level.blocks)));
        level.total = static_cast<std::size_t>(ranks.sum(std::ssize(level.blocks)));
    }
    while (levels_.size() > 1 && levels_.back().total == 0) levels_.pop_back();
}

/// A parent goes to the rank that has its first leaf.
void Hierarchy::add_parents(int level, const comm::Communicator& ranks) {
    const std::size_t block_size = fields().size() * geometry().block_cells();
    std::vector<const Block*> own;
    std::vector<std::vector<double>> outgoing(static_cast<std::size_t>(ranks.size()));
    for (const Block& block : levels_[level].blocks) {
        const auto after = std::ranges::upper_bound(cuts_, geometry().anchor(block.key.parent()), MortonOrder(),
                                                    &std::pair<Int3, int>::first);
        if (const int owner = std::prev(after)->second; owner == ranks.rank()) {
            own.push_back(&block);
        } else {
            outgoing[owner].insert(outgoing[owner].end(), block.key.at.items, block.key.at.items + 3);
            append_restricted(outgoing[owner], geometry(), block, fields().size());
        }
    }

    // Each of this rank's parents has its first child here.
    std::map<Int3, double*, MortonOrder> parents;
    for (const Block* block : own) parents.try_emplace(block->key.parent().at);
    auto* room = parent_values_.emplace_back().room_for<double>(parents.size() * block_size);
    for (auto& [at, values] : parents) values = std::exchange(room, room + block_size);
    const auto place = [&](const BlockKey& child, const double* restricted) {
        place_in_parent(parents.at(child.parent().at), geometry(), child.child_number(), restricted, fields().size());
    };
    io::in_parallel(own.size(), blocks_a_task(), [&](std::size_t first, std::size_t end) {
        std::vector<double> restricted;
        for (const Block* block : std::span(own).subspan(first, end - first)) {
            restricted.clear();
            append_restricted(restricted, geometry(), *block, fields().size());
            place(block->key, restricted.data());
        }
    });
    const auto parcels = ranks.all_to_all(outgoing);
    for (std::size_t at = 0; at < parcels.size(); at += 3 + block_size / geometry().children())
        place({{static_cast<int>(parcels[at]), static_cast<int>(parcels[at + 1]), static_cast<int>(parcels[at + 2])},
               level},
              &parcels[at + 3]);

    auto& blocks = levels_[level - 1].blocks;
    for (const auto& [at, values] : parents) blocks.push_back({{at, level - 1}, values, false});
    std::ranges::sort(blocks, MortonOrder(), [](const Block& block) { return block.key.at; });
}

std::string Hierarchy::describe(const io::SnapshotInfo& info) const {
    std::map<std::string, std::vector<double>> sizes;
    for (int axis = 0; axis < geometry().dimensions; ++axis) {
        const int cells = geometry().roots[axis] * geometry().block();
        sizes["base_cells"].push_back(cells);
        sizes["block"].push_back(geometry().block());
        sizes["lower"].push_back(geometry().lower[axis]);
        sizes["upper"].push_back(geometry().upper(axis));
    }
    for (const auto& level : levels_) sizes["blocks_by_level"].push_back(static_cast<double>(level.total));
    return info.describe(fields(), sizes);
}

}  // namespace flumen::amr
