#include "solvers/amr/mesh/tree.hpp"

#include <bit>

#include "exec/algorithms.hpp"
#include "exec/for_each.hpp"

namespace flumen::amr {
namespace {

struct Owners {
    Geometry geometry;
    Cuts cuts;
    int me;

    FLUMEN_INLINE int of(const BlockKey& key) const { return cuts.owner(geometry.anchor(key)); }

    /// The other ranks that own a leaf touching this one. Each half-size block around it lies in a single leaf.
    FLUMEN_INLINE int touching(const BlockKey& key, Vec<int, 56>& ranks) const {
        const int depth = geometry.dimensions == 3 ? 1 : 0;
        BlockKey first = key.child(0);
        BlockKey last = first;
        const bool inside = geometry.shift(first, {-1, -1, -depth}) && geometry.shift(last, {2, 2, 2 * depth});
        const bool wraps =
            last.at[0] - first.at[0] != 3 || last.at[1] - first.at[1] != 3 || last.at[2] - first.at[2] != 3 * depth;
        if (inside && !wraps && of(first) == me && of(last) == me) return 0;  // the curve rises along each axis

        int found = 0;
        for (int n = 0; n < (depth == 1 ? 64 : 16); ++n) {
            BlockKey around = key.child(0);
            if (!geometry.shift(around, {n % 4 - 1, n / 4 % 4 - 1, n / 16 - depth})) continue;
            const int rank = of(around);
            bool known = rank == me;
            for (int i = 0; i < found; ++i) known = known || ranks[i] == rank;
            if (!known) ranks[found++] = rank;
        }
        return found;
    }
};

void number_leaves(Leaf* leaves, int count, int rank) {
    exec::for_each("tree.number", count, [=] FLUMEN_DEVICE(int i) {
        leaves[i].rank = rank;
        leaves[i].index = i;
    });
}

void list_sharers(const Owners& owners, const exec::Array<Leaf>& own, exec::Array<int>& starts,
                  exec::Array<int>& shared_leaves, exec::Array<int>& sharers) {
    const Leaf* leaves = own.data();
    starts.resize(own.size());
    int* counts = starts.data();
    exec::for_each("tree.count_sharers", own.count(), [=] FLUMEN_DEVICE(int i) {
        Vec<int, 56> ranks;
        counts[i] = owners.touching(leaves[i].key, ranks);
    });
    const auto total = static_cast<std::size_t>(exec::exclusive_scan(starts));
    shared_leaves.resize(total);
    sharers.resize(total);
    const int* start = starts.data();
    int* leaf = shared_leaves.data();
    int* sharer = sharers.data();
    exec::for_each("tree.list_sharers", own.count(), [=] FLUMEN_DEVICE(int i) {
        Vec<int, 56> ranks;
        const int found = owners.touching(leaves[i].key, ranks);
        for (int n = 0; n < found; ++n) {
            leaf[start[i] + n] = i;
            sharer[start[i] + n] = ranks[n];
        }
    });
}

void find_neighbors(const TreeView& tree, Beside* beside, int* neighbors) {
    exec::for_each("tree.neighbors", std::int64_t{tree.count} * direction_count, [=] FLUMEN_DEVICE(int entry) {
        const Int3 offset = offset_of(entry % direction_count);
        BlockKey key = tree.leaves[entry / direction_count].key;
        int found = -1;
        if (offset[2] != 0 && tree.geometry.dimensions == 2)
            beside[entry] = Beside::nothing;
        else if (!tree.geometry.shift(key, offset))
            beside[entry] = Beside::wall;
        else if (found = tree.find(key); found >= 0)
            beside[entry] = found < tree.count ? Beside::local : Beside::remote;
        else if (found = key.level > 0 ? tree.find(key.parent()) : -1; found >= 0)
            beside[entry] = Beside::coarser;
        else
            beside[entry] = Beside::finer;
        neighbors[entry] = found;
    });
}

void find_finer_neighbors(const TreeView& tree, int* finer) {
    exec::for_each("tree.finer", std::int64_t{tree.count} * 64, [=] FLUMEN_DEVICE(std::int64_t entry) {
        const int place = static_cast<int>(entry % 64);
        const Int3 step{place % 4 - 1, place / 4 % 4 - 1, place / 16 - 1};
        if (tree.beside[entry / 64 * direction_count + direction_of(step[0] >> 1, step[1] >> 1, step[2] >> 1)] !=
            Beside::finer)
            return;
        BlockKey key = tree.leaves[entry / 64].key.child(0);
        if (tree.geometry.shift(key, step)) finer[entry] = tree.find(key);
    });
}

}  // namespace

void fill_table(const TreeView& tree, int* table, int count) {
    exec::for_each("tree.hash", count, [=] FLUMEN_DEVICE(int i) {
        std::uint32_t place = tree.first_place(tree.leaves[i].key);
        while (!exec::atomic_replace(table + place, -1, i)) place = (place + 1) & tree.table_mask;
    });
}

void Tree::replace(exec::Array<Leaf>& leaves) {
    std::swap(leaves_, leaves);
    count_ = leaves_.count();
    finest_level_ = -1;
    number_leaves(leaves_.data(), count_, ranks_.rank());
    if (ranks_.size() > 1) fetch_foreign_leaves();

    table_.assign_bytes(std::bit_ceil(4 * leaves_.size() + 1), 0xFF);
    beside_.resize(static_cast<std::size_t>(count_) * direction_count);
    neighbors_.resize(beside_.size());
    if (geometry_.levels > 0) finer_.resize(static_cast<std::size_t>(count_) * 64);
    fill_table(view(), table_.data(), leaves_.count());
    find_neighbors(view(), beside_.data(), neighbors_.data());
    if (geometry_.levels > 0) find_finer_neighbors(view(), finer_.data());
}

void Tree::fetch_foreign_leaves() {
    const Cut mine = count_ > 0 ? Cut{geometry_.anchor(leaves_.fetch(0).key), ranks_.rank()} : Cut{{}, -1};
    auto cuts = ranks_.all_gather(mine);
    std::erase_if(cuts, [](const Cut& cut) { return cut.rank < 0; });
    cuts_.upload(cuts);

    list_sharers({geometry_, this->cuts(), ranks_.rank()}, leaves_, starts_, shared_leaves_, sharers_);
    route_.plan(sharers_);
    leaves_.resize_and_keep(static_cast<std::size_t>(count_) + route_.received());
    share(reinterpret_cast<int*>(leaves_.data()), sizeof(Leaf) / sizeof(int));
}

int Tree::finest_level() const {
    if (finest_level_ >= 0) return finest_level_;
    finest_.assign_bytes(1, 0);
    int* finest = finest_.data();
    const Leaf* leaves = leaves_.data();
    exec::for_each("tree.finest", count_, [=] FLUMEN_DEVICE(int i) {
        if (leaves[i].key.level > exec::atomic_read(finest)) exec::atomic_max(finest, leaves[i].key.level);
    });
    return finest_level_ = static_cast<int>(ranks_.max(finest_.fetch(0)));
}

void Tree::share(int* values, int width) const {
    if (ranks_.size() == 1) return;
    int* outbox = route_.outbox<int>(comm::Route::Way::out, width);
    const int* item = route_.sent_items();
    const int* leaf = shared_leaves_.data();
    constexpr int piece = 16;
    const int pieces = (width + piece - 1) / piece;
    exec::for_each("tree.share", std::int64_t{route_.sent()} * pieces, [=] FLUMEN_DEVICE(std::int64_t n) {
        const std::int64_t i = n / pieces;
        const int first = static_cast<int>(n % pieces) * piece;
        memcpy(outbox + i * width + first, values + std::int64_t{leaf[item[i]]} * width + first,
               sizeof(int) * smaller(+piece, width - first));
    });
    route_.start();
    exec::copy(values + std::int64_t{count_} * width, route_.finish<int>(), sizeof(int) * width * route_.received());
}

TreeView Tree::view() const {
    return {
        geometry_,      leaves_.data(),    count_,       table_.data(), static_cast<std::uint32_t>(table_.size() - 1),
        beside_.data(), neighbors_.data(), finer_.data()};
}

std::vector<Leaf> Tree::download() const {
    auto leaves = leaves_.download();
    leaves.resize(static_cast<std::size_t>(count_));
    return leaves;
}

}  // namespace flumen::amr
