// Makes the leaves of the next tree, and fills the new blocks. Blocks that stay are not moved.
#pragma once

#include "solvers/amr/mesh/cubes.hpp"

namespace flumen::amr {

class FreeSlots {
public:
    /// The slots below `slot_count` that none of `leaves` holds, in rising order.
    const int* find(const Leaf* leaves, int count, int slot_count);

private:
    exec::Array<int> is_free_;
    exec::Array<int> free_;
};

class Remap {
public:
    /// `levels` are the balanced levels that the leaves will have.
    void plan(const TreeView& tree, const int* levels);

    int refined() const { return refined_; }
    int created() const { return refined_ * children_ + merged_; }
    const int* is_refined() const { return is_refined_.data(); }

    /// New blocks take `free_slots`.
    void apply(const MeshView& mesh, const int* free_slots, exec::Array<Leaf>& next);
    /// Sets their cells. The leaves that are refined must have their halos.
    void fill(const MeshView& mesh, exec::FieldView fields, const HaloRules& rules) const;

private:
    const int* levels_ = nullptr;
    int children_ = 0;
    int refined_ = 0;
    int merged_ = 0;
    exec::Array<int> is_refined_;
    exec::Array<int> before_;   // of each leaf: the refined leaves before it; then those and the merged families
    exec::Array<int> parents_;  // of each new block: its parent, or its first child
    exec::Array<Cube> cubes_;
};

}  // namespace flumen::amr
