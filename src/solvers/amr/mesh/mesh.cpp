#include "solvers/amr/mesh/mesh.hpp"

#include <array>
#include <limits>
#include <utility>

namespace flumen::amr {
namespace {

/// Storage that must grow gains a quarter more than is needed, so that it seldom does.
std::int64_t with_room(std::int64_t needed) { return needed + needed / 4; }

}  // namespace

Mesh::Mesh(const Geometry& geometry, const comm::Communicator& ranks)
    : geometry_(geometry), ranks_(ranks), tree_(geometry, ranks), halo_(ranks), jumps_(ranks), partition_(ranks) {}

void Mesh::plant() {
    const auto [first, count] = share_of(geometry_.root_count(), ranks_.rank(), ranks_.size());
    std::vector<BlockKey> keys(static_cast<std::size_t>(count));
    for (std::int64_t n = 0; n < count; ++n) keys[n] = geometry_.root(first + n);
    plant(keys);
}

void Mesh::plant(const std::vector<BlockKey>& keys) {
    slot_count_ = static_cast<int>(keys.size());
    std::vector<Leaf> leaves(keys.size());
    for (int n = 0; n < slot_count_; ++n) leaves[n] = {.key = keys[n], .slot = n, .rank = 0, .index = 0, .fresh = 1};
    next_leaves_.upload(leaves);
    adopt_next_leaves();
}

void Mesh::rebalance(const Carried& carried) {
    if (ranks_.size() == 1) return;
    next_leaves_.upload(tree_.download());
    migrate(carried);
    adopt_next_leaves();
    grow(carried);
}

bool Mesh::regrid(exec::Array<Marks>& marks, const Carried& carried) {
    remap_.plan(tree_.view(), balance_.settle(tree_, ranks_, marks));
    const bool outgrown = reserve_slots(std::int64_t{tree_.count()} + remap_.created(), carried);
    std::array<double, 3> anywhere{static_cast<double>(remap_.created()), static_cast<double>(remap_.refined()),
                                   outgrown ? 1. : 0.};
    ranks_.max_each(anywhere);
    const auto [created, refined, halos_moved] = anywhere;
    if (created == 0) return false;
    if (halos_moved > 0) {
        build_halo();
        grow(carried);
    }

    // The slopes of a parent reach into its halo. Balance has refined its coarser neighbours too.
    for (const auto& [fields, rules] : carried.sets)
        if (refined > 0)
            fill_halos(*fields, {.rules = *rules, .time = carried.time, .only_where = remap_.is_refined()});
    remap_.apply(view(), free_slots_.find(tree_.view().leaves, tree_.count(), slot_count_), next_leaves_);
    for (const auto& [fields, rules] : carried.sets) remap_.fill(view(), fields->view(), *rules);
    if (ranks_.size() > 1) migrate(carried);
    adopt_next_leaves();
    grow(carried);
    return true;
}

/// True if the slots grew, which moves the halos that lie behind them.
bool Mesh::reserve_slots(std::int64_t needed, const Carried& carried) {
    if (needed <= slot_count_) return false;
    const std::int64_t cells = with_room(needed) * geometry_.block_cells();
    if (cells > std::numeric_limits<int>::max())
        throw exec::OutOfMemory("one rank would hold more than 2^31 cells, which is its limit");
    exec::require_memory(static_cast<double>(cells) * sizeof(double) * carried.sets.front().fields->count() *
                         static_cast<double>(1 + carried.spare.size()));
    slot_count_ = static_cast<int>(with_room(needed));
    return true;
}

void Mesh::grow(const Carried& carried) const {
    for (const Carried::Set& set : carried.sets) {
        if (set.fields->capacity() >= cell_capacity()) continue;
        for (auto& fields : carried.spare) fields.release();
        set.fields->reserve(cell_capacity(), block_capacity());
    }
}

void Mesh::migrate(const Carried& carried) {
    const int arriving = partition_.plan(geometry_, next_leaves_, carried.weigh);
    reserve_slots(std::int64_t{next_leaves_.count()} + arriving, carried);
    grow(carried);
    const int* slots =
        arriving > 0 ? free_slots_.find(next_leaves_.data(), next_leaves_.count(), slot_count_) : nullptr;
    for (const Carried::Set& set : carried.sets)
        partition_.move(next_leaves_, slots, set.fields->view(), geometry_.block_cells());
    partition_.finish(next_leaves_);
}

void Mesh::adopt_next_leaves() {
    tree_.replace(next_leaves_);
    ++revision_;
    total_blocks_ = ranks_.sum(tree_.count());
    build_halo();
    jumps_.build(tree_.view());
}

void Mesh::build_halo() {
    const auto cells = halo_.build(tree_.view(), static_cast<std::int64_t>(block_capacity()));
    if (std::cmp_greater(cells, halo_capacity_))
        halo_capacity_ = static_cast<std::size_t>(geometry_.levels > 0 ? with_room(cells) : cells);
}

}  // namespace flumen::amr
