#include "solvers/amr/mesh/partition.hpp"

#include "exec/algorithms.hpp"
#include "exec/for_each.hpp"

namespace flumen::amr {

int Partition::plan(const Geometry& geometry, const exec::Array<Leaf>& leaves, const Weigh& weigh) {
    owners_.resize(leaves.size());
    loads_.assign_bytes(weigh ? 2 * leaves.size() : 0, 0);
    int* costs = owners_.data();
    const Leaf* leaf = leaves.data();
    const int count = leaves.count();
    const int parts = weigh ? 8 : 1;  // of a block, in which costs are counted
    std::int64_t* loads = loads_.data();
    if (weigh) weigh(leaves, loads + count);
    // The youngest sibling bears the loads of its family, so that the others cost the same.
    exec::for_each("partition.loads", weigh ? count : 0, [=] FLUMEN_DEVICE(int i) {
        int last = i;
        while (last + 1 < count && leaf[last].key.level > 0 && leaf[last].key.child_number() != geometry.children() - 1)
            ++last;
        if (leaf[last].key.level == 0 || leaf[last].key.child_number() == geometry.children() - 1)
            exec::atomic_add(loads + last, loads[count + i]);
    });
    exec::for_each("partition.costs", count, [=] FLUMEN_DEVICE(int i) {
        const std::int64_t load = parts > 1 ? parts * loads[i] + geometry.block_cells() / 2 : 0;
        costs[i] = parts * cost_of(geometry, leaf[i]) + static_cast<int>(load / geometry.block_cells());
    });
    const int cost = exec::exclusive_scan(owners_);
    int* owners = owners_.data();  // the scan may have moved the array
    const std::int64_t first = ranks_.sum_before(cost);
    const std::int64_t total = ranks_.sum(cost);
    const int ranks = ranks_.size();
    // A leaf goes where its eldest sibling would, so a family that can merge is never parted.
    exec::for_each("partition.owners", leaves.count(), [=] FLUMEN_DEVICE(int i) {
        const std::int64_t before = first + owners[i] - leaf[i].key.child_number() * parts * cost_of(geometry, leaf[i]);
        owners[i] = static_cast<int>(before * ranks / total);
    });
    route_.plan(owners_);
    return route_.received();
}

void Partition::move(const exec::Array<Leaf>& leaves, const int* free_slots, exec::FieldView fields, int block_cells) {
    constexpr int header = sizeof(Leaf) / sizeof(double);
    const int width = header + fields.count * block_cells;
    const Leaf* old = leaves.data();
    const int* sent = route_.sent_items();
    auto* outbox = route_.outbox<double>(comm::Route::Way::out, width);
    exec::for_each_tile("partition.pack", route_.sent(), [=] FLUMEN_DEVICE(const exec::Team& team) {
        const Leaf leaf = old[sent[team.tile]];
        double* parcel = outbox + std::int64_t{team.tile} * width;
        if (team.is_leader()) memcpy(parcel, &leaf, sizeof leaf);
        for (int field = 0; field < fields.count; ++field)
            team.for_each(block_cells, [&](int i) {
                parcel[header + field * block_cells + i] = fields(field, leaf.slot * block_cells + i);
            });
    });
    route_.start();

    const int kept = route_.kept();
    const int from_lower = route_.received_from_lower_ranks();
    moved_.resize(static_cast<std::size_t>(kept) + route_.received());
    Leaf* moved = moved_.data();
    const int* staying = route_.kept_items();
    exec::for_each("partition.keep", kept, [=] FLUMEN_DEVICE(int i) { moved[from_lower + i] = old[staying[i]]; });

    const auto* inbox = route_.finish<double>();
    exec::for_each_tile("partition.unpack", route_.received(), [=] FLUMEN_DEVICE(const exec::Team& team) {
        const double* parcel = inbox + std::int64_t{team.tile} * width;
        Leaf leaf;
        memcpy(&leaf, parcel, sizeof leaf);
        leaf.slot = free_slots[team.tile];
        if (team.is_leader()) moved[team.tile < from_lower ? team.tile : kept + team.tile] = leaf;
        for (int field = 0; field < fields.count; ++field)
            team.for_each(block_cells, [&](int i) {
                fields(field, leaf.slot * block_cells + i) = parcel[header + field * block_cells + i];
            });
    });
}

}  // namespace flumen::amr
