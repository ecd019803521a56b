// Each rule only raises levels, so the rounds end at the same least solution in any order, on any rank count.
#include "solvers/amr/mesh/balance.hpp"

#include "exec/for_each.hpp"

namespace flumen::amr {
namespace {

struct Rules {
    TreeView tree;
    const Marks* marks;
    int* levels;

    /// The level that `other` demands of whatever lies in direction `toward` from it.
    FLUMEN_KERNEL int demand(int other, int toward) const {
        const int level = tree.leaves[other].key.level;
        if ((marks[other].finer >> toward & 1) != 0) return level + 1;
        if ((marks[other].hold >> toward & 1) != 0) return level;
        return exec::atomic_read(levels + other) - 1;
    }

    FLUMEN_KERNEL int least_level(int leaf, int direction) const {
        const int entry = leaf * direction_count + direction;
        const Beside beside = tree.beside[entry];
        if (beside == Beside::nothing || beside == Beside::wall) return 0;
        const BlockKey key = tree.leaves[leaf].key;
        const int back = direction_count - 1 - direction;
        // The direction in which the step leaves the parent; none for a sibling.
        Int3 step = offset_of(direction);
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) step[axis] = ((key.at[axis] & 1) + step[axis]) >> 1;
        const int from_parent = direction_of(step[0], step[1], step[2]);

        if (beside == Beside::finer) {
            int least = from_parent == no_direction ? key.level : 0;
            for (int child = 0; child < tree.geometry.children(); ++child)
                if (tree.child_touches(direction, child))
                    least = larger(least, demand(tree.finer_neighbor(leaf, direction, child), back));
            return least;
        }
        const int other = tree.neighbors[entry];
        if (beside == Beside::coarser) return demand(other, direction_count - 1 - from_parent);
        const bool sibling_stays = from_parent == no_direction && exec::atomic_read(levels + other) >= key.level;
        return larger(demand(other, back), sibling_stays ? key.level : 0);
    }
};

void start_levels(const Rules& rules) {
    exec::for_each("balance.start", rules.tree.count, [=] FLUMEN_DEVICE(int leaf) {
        const int level = rules.tree.leaves[leaf].key.level;
        const Marks marks = rules.marks[leaf];
        const int change =
            (marks.finer >> no_direction & 1) != 0 ? 1 : ((marks.hold >> no_direction & 1) != 0 ? 0 : -1);
        rules.levels[leaf] = larger(0, smaller(level + change, rules.tree.geometry.levels));
    });
}

void raise_levels(const Rules& rules, int round, int* last_raising_round) {
    exec::for_each("balance.raise", std::int64_t{rules.tree.count} * direction_count, [=] FLUMEN_DEVICE(int entry) {
        const int leaf = entry / direction_count;
        const int most = smaller(rules.tree.leaves[leaf].key.level + 1, rules.tree.geometry.levels);
        const int now = exec::atomic_read(rules.levels + leaf);
        if (now == most) return;
        const int least = smaller(rules.least_level(leaf, entry % direction_count), most);
        if (least > now && exec::atomic_max(rules.levels + leaf, least) < least)
            exec::atomic_max(last_raising_round, round);
    });
}

}  // namespace

const int* Balance::settle(Tree& tree, const comm::Communicator& ranks, exec::Array<Marks>& marks) {
    levels_.resize(static_cast<std::size_t>(tree.count_with_foreign()));
    marks.resize_and_keep(levels_.size());
    tree.share(reinterpret_cast<int*>(marks.data()), sizeof(Marks) / sizeof(int));
    last_raising_round_.assign_bytes(1, 0);

    const Rules rules{tree.view(), marks.data(), levels_.data()};
    start_levels(rules);
    for (int round = 1;; ++round) {
        tree.share(levels_.data(), 1);
        raise_levels(rules, round, last_raising_round_.data());
        if (!ranks.any(last_raising_round_.fetch(0) == round)) return levels_.data();
    }
}

}  // namespace flumen::amr
