// Load balance: cuts the Morton curve into stretches of equal cost, and moves the blocks that change rank.
#pragma once

#include <cstdint>
#include <functional>

#include "comm/route.hpp"
#include "exec/field_set.hpp"
#include "solvers/amr/mesh/tree.hpp"

namespace flumen::amr {

struct Share {
    std::int64_t first;
    std::int64_t count;
};

/// Item n of `total` belongs to rank n ranks / total.
inline Share share_of(std::int64_t total, int rank, int ranks) {
    const auto start = [&](std::int64_t r) { return (r * total + ranks - 1) / ranks; };
    return {start(rank), start(rank + 1) - start(rank)};
}

/// Its substeps; beyond 64 the coarsest leaves no longer count.
FLUMEN_INLINE int cost_of(const Geometry& geometry, const Leaf& leaf) {
    return 1 << larger(0, geometry.tier(leaf.key.level) - larger(0, geometry.local_levels - 6));
}

/// Adds to `loads[n]` the work, in cells, that leaf n has besides its own cells.
using Weigh = std::function<void(const exec::Array<Leaf>& leaves, std::int64_t* loads)>;

/// All calls are collective.
class Partition {
public:
    explicit Partition(const comm::Communicator& ranks) : ranks_(ranks), route_(ranks) {}

    /// Returns how many blocks will arrive here.
    int plan(const Geometry& geometry, const exec::Array<Leaf>& leaves, const Weigh& weigh);
    /// Arriving blocks take `free_slots`.
    void move(const exec::Array<Leaf>& leaves, const int* free_slots, exec::FieldView fields, int block_cells);
    /// After a `move` for each set of fields.
    void finish(exec::Array<Leaf>& leaves) { std::swap(leaves, moved_); }

private:
    comm::Communicator ranks_;
    comm::Route route_;
    exec::Array<std::int64_t> loads_;
    exec::Array<int> owners_;
    exec::Array<Leaf> moved_;
};

}  // namespace flumen::amr
