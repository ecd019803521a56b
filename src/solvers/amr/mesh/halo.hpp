// Blocks store no ghost cells. A link leads straight into a neighbour of the same level and rank;
// for a level jump, a wall or another rank it leads to a patch behind the blocks, which `fill` writes.
#pragma once

#include <functional>
#include <vector>

#include "solvers/amr/mesh/cubes.hpp"

namespace flumen::amr {

struct HaloFill {
    const HaloRules& rules;
    double time = 0;
    /// Called until it has seen each leaf once, as soon as that leaf's halo is ready: it overlaps with the messages.
    std::function<void(Blocks)> work{};
    /// If not null, only leaves with a non-zero entry are sure of a halo. Their coarser neighbours must have one too.
    const int* only_where = nullptr;
};

class Halo {
public:
    explicit Halo(const comm::Communicator& ranks) : alone_(ranks.size() == 1), copied_(ranks), prolonged_(ranks) {}

    /// Collective. Lays the patches out from cell `first_cell` on, and returns how many cells they take.
    std::int64_t build(const TreeView& tree, std::int64_t first_cell);

    /// Collective.
    void fill(exec::FieldView fields, const HaloFill& how);

    const MeshView& mesh() const { return mesh_; }
    WallJob wall_job(exec::FieldView fields, double time) const {
        return {mesh_, fields, {walls_.data(), walls_.count()}, time};
    }

private:
    bool alone_;
    MeshView mesh_{};
    int leaf_count_ = 0;
    exec::Array<Link> links_;
    exec::Array<int> starts_;
    // Prolongation reads the coarse block's own halo, so it makes a second round.
    comm::Requests<Cube> copied_;
    comm::Requests<Cube> prolonged_;
    exec::Array<WallCube> walls_;

    exec::Array<int> rounds_needed_;  // of each leaf: how many rounds of messages its halo waits for
    exec::Array<int> by_rounds_;
    std::vector<int> round_starts_;
};

}  // namespace flumen::amr
