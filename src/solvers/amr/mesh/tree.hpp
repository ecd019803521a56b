// This rank's part of the linear octree: its leaves in Morton order, and the foreign leaves that touch them.
#pragma once

#include <cstdint>

#include "comm/route.hpp"
#include "exec/array.hpp"
#include "solvers/amr/mesh/geometry.hpp"

namespace flumen::amr {

struct Leaf {
    BlockKey key;
    int slot;   // where its cells lie in the fields
    int rank;   // its owner
    int index;  // in its owner's list
    int fresh;  // 1 if the last regrid made it
};

/// What lies beside a leaf in one direction. 2:1 balance leaves no other case.
enum class Beside : std::uint8_t { nothing, local, remote, coarser, finer, wall };

struct TreeView {
    Geometry geometry;
    const Leaf* leaves;  // own, then foreign
    int count;           // own
    const int* table;    // open addressing; -1 where empty
    std::uint32_t table_mask;
    const Beside* beside;  // [leaf][direction]
    const int* neighbors;  // likewise: the leaf, where there is just one
    const int* finer;      // [leaf][4 x 4 x 4 half-size blocks in and around it], where they are leaves that touch it

    FLUMEN_INLINE std::uint32_t first_place(const BlockKey& key) const {
        auto hash = static_cast<std::uint32_t>(key.level);
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            hash = (hash + static_cast<std::uint32_t>(key.at[axis])) * 0x9E3779B1U;
            hash ^= hash >> 15;
        }
        return hash & table_mask;
    }

    /// -1 if no known leaf has that key.
    FLUMEN_INLINE int find(const BlockKey& key) const {
        std::uint32_t place = first_place(key);
        while (table[place] >= 0 && !(leaves[table[place]].key == key)) place = (place + 1) & table_mask;
        return table[place];
    }

    /// A child of the refined block in that direction from `leaf`. It must touch `leaf`.
    FLUMEN_INLINE int finer_neighbor(int leaf, int direction, int child) const {
        const Int3 offset = offset_of(direction);
        const auto place = [&](int axis) { return 1 + 2 * offset[axis] + (child >> axis & 1); };
        return finer[std::int64_t{leaf} * 64 + (place(0) + 4 * place(1) + 16 * place(2))];
    }

    FLUMEN_INLINE bool child_touches(int direction, int child) const {
        const Int3 offset = offset_of(direction);
        bool touches = true;
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis)
            touches = touches && (offset[axis] == 0 || (child >> axis & 1) == static_cast<int>(offset[axis] < 0));
        return touches;
    }
};

/// Enters the first `count` of `tree.leaves` in its table, which must be empty.
void fill_table(const TreeView& tree, int* table, int count);

/// The stretch of the Morton curve that one rank owns starts here.
struct Cut {
    Int3 anchor;
    int rank;
};

struct Cuts {
    const Cut* cuts;
    int count;

    FLUMEN_INLINE int owner(const Int3& anchor) const {
        int low = 0;
        for (int high = count; high - low > 1;) {
            const int middle = (low + high) / 2;
            (morton_less(anchor, cuts[middle].anchor) ? high : low) = middle;
        }
        return cuts[low].rank;
    }
};

/// How own leaves reach the ranks to which they are foreign. Those that arrive follow the own ones.
struct Sharing {
    comm::Route& route;
    const int* leaves;  // by the route's item
};

class Tree {
public:
    Tree(const Geometry& geometry, const comm::Communicator& ranks)
        : geometry_(geometry), ranks_(ranks), route_(ranks) {}

    /// Collective. Swaps in this rank's new leaves, and finds their neighbours.
    void replace(exec::Array<Leaf>& leaves);

    TreeView view() const;
    int count() const { return count_; }
    int count_with_foreign() const { return leaves_.count(); }
    std::vector<Leaf> download() const;

    /// Collective. `values` holds `width` numbers a leaf; those of the foreign leaves are fetched from their owners.
    void share(int* values, int width) const;
    /// Collective.
    int finest_level() const;

    // These two are for several ranks only.
    Cuts cuts() const { return {cuts_.data(), cuts_.count()}; }
    Sharing sharing() const { return {route_, shared_leaves_.data()}; }

private:
    void fetch_foreign_leaves();

    Geometry geometry_;
    comm::Communicator ranks_;
    int count_ = 0;
    exec::Array<Leaf> leaves_;
    exec::Array<int> table_;
    exec::Array<Beside> beside_;
    exec::Array<int> neighbors_;
    exec::Array<int> finer_;

    exec::Array<Cut> cuts_;
    exec::Array<int> starts_;
    exec::Array<int> shared_leaves_;  // with the rank that each is shared with:
    exec::Array<int> sharers_;
    mutable comm::Route route_;
    mutable exec::Array<int> finest_;
    mutable int finest_level_ = -1;  // until it is asked for
};

}  // namespace flumen::amr
