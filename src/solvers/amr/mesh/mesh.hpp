// The adaptive mesh of one rank: the tree, the slots that hold its blocks, and the plans that follow from them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "exec/field_set.hpp"
#include "solvers/amr/mesh/balance.hpp"
#include "solvers/amr/mesh/halo.hpp"
#include "solvers/amr/mesh/jumps.hpp"
#include "solvers/amr/mesh/partition.hpp"
#include "solvers/amr/mesh/remap.hpp"
#include "solvers/amr/mesh/tree.hpp"

namespace flumen::amr {

/// The fields that follow the mesh through a regrid.
struct Carried {
    struct Set {
        exec::FieldSet* fields;
        const HaloRules* rules;
    };

    std::vector<Set> sets;
    double time;
    std::span<exec::FieldSet> spare{};  // like the first set, but not needed: freed first when memory must grow
    Weigh weigh{};
};

/// Calls that change the mesh or move data are collective.
class Mesh {
public:
    Mesh(const Geometry& geometry, const comm::Communicator& ranks);

    /// Starts from the base grid.
    void plant();
    /// Starts from given leaves, this rank's stretch of a balanced tree, in slots 0, 1, 2 and so on.
    void plant(const std::vector<BlockKey>& keys);
    /// Evens out the load. Needed after `plant(keys)`, once the fields are set.
    void rebalance(const Carried& carried);

    /// Refines and coarsens as marked, keeps 2:1 balance, and evens out the load. False if nothing changed.
    bool regrid(exec::Array<Marks>& marks, const Carried& carried);

    /// Makes room for the blocks and their halos. Loses the values if the mesh has outgrown `fields`.
    void fit(exec::FieldSet& fields) const { fields.reserve(cell_capacity()); }
    void fill_halos(const exec::FieldSet& fields, const HaloFill& how) { fill_halos(fields.view(), how); }
    void fill_halos(exec::FieldView fields, const HaloFill& how) {
        how.rules.prepare(*this, fields);
        halo_.fill(fields, how);
    }

    /// `values` holds `width` numbers a leaf; those of the foreign leaves are fetched from their owners.
    void share(double* values, int width) const { tree_.share(reinterpret_cast<int*>(values), 2 * width); }

    const Geometry& geometry() const { return geometry_; }
    const comm::Communicator& ranks() const { return ranks_; }
    const MeshView& view() const { return halo_.mesh(); }
    const Tree& tree() const { return tree_; }
    const Halo& halo() const { return halo_; }
    Jumps& jumps() { return jumps_; }
    Blocks blocks() const { return {nullptr, tree_.count()}; }
    /// Changes whenever the leaves do, on all ranks alike.
    std::int64_t revision() const { return revision_; }
    int slot_count() const { return slot_count_; }
    std::int64_t total_blocks() const { return total_blocks_; }
    bool has_jumps() const { return total_blocks_ > geometry_.root_count(); }
    /// Collective. Of any leaf on any rank.
    int finest_level() const { return has_jumps() ? tree_.finest_level() : 0; }

private:
    std::size_t block_capacity() const { return static_cast<std::size_t>(slot_count_) * geometry_.block_cells(); }
    std::size_t cell_capacity() const { return block_capacity() + halo_capacity_; }
    bool reserve_slots(std::int64_t needed, const Carried& carried);
    void grow(const Carried& carried) const;
    void migrate(const Carried& carried);
    void adopt_next_leaves();
    void build_halo();

    Geometry geometry_;
    comm::Communicator ranks_;
    Tree tree_;
    Halo halo_;
    Jumps jumps_;
    Balance balance_;
    Remap remap_;
    Partition partition_;
    FreeSlots free_slots_;
    exec::Array<Leaf> next_leaves_;
    int slot_count_ = 0;
    std::size_t halo_capacity_ = 0;
    std::int64_t total_blocks_ = 0;
    std::int64_t revision_ = 0;
};

}  // namespace flumen::amr
