// A snapshot on the host: the leaves, and above them their parents, which hold the mean of their children.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "comm/communicator.hpp"
#include "io/scratch.hpp"
#include "io/snapshot.hpp"
#include "solvers/amr/mesh/geometry.hpp"

namespace flumen::amr {

/// This rank's particles of one family, leaf by leaf.
struct StagedParticles {
    std::string name;
    std::vector<exec::FieldInfo> columns;
    std::vector<std::vector<double>> values;  // [column][particle]
    std::vector<std::size_t> starts;          // of each leaf, and then the total
};

/// This rank's leaves in Morton order.
struct StagedLeaves {
    Geometry geometry;
    std::vector<exec::FieldInfo> fields;
    std::vector<BlockKey> keys;
    const double* values = nullptr;  // [leaf][field][cell]
    std::vector<StagedParticles> particles;
};

struct Region {
    Real3 lower;
    Real3 upper;
};

class Hierarchy {
public:
    struct Block {
        BlockKey key;
        const double* values;  // [field][cell]
        bool is_leaf;
        int leaf = -1;  // among the staged ones
    };

    struct Level {
        std::vector<Block> blocks;  // this rank's, in Morton order
        std::size_t first = 0;      // among those of all ranks
        std::size_t total = 0;
    };

    /// Collective. Keeps the blocks that reach into `region`.
    Hierarchy(const StagedLeaves& leaves, const Region& region, const comm::Communicator& ranks);

    const Geometry& geometry() const { return leaves_.geometry; }
    const std::vector<exec::FieldInfo>& fields() const { return leaves_.fields; }
    const std::vector<StagedParticles>& particles() const { return leaves_.particles; }
    /// Up to the finest that has a block.
    const std::vector<Level>& levels() const { return levels_; }

    std::span<const double> values(const Block& block, std::size_t field) const {
        const auto cells = static_cast<std::size_t>(geometry().block_cells());
        return {block.values + field * cells, cells};
    }

    static std::pair<double, double> range_of(std::span<const double> values) {
        std::pair range{values.front(), values.front()};
        for (const double value : values) range = {smaller(range.first, value), larger(range.second, value)};
        return range;
    }

    /// Enough work to be worth a thread.
    std::size_t blocks_a_task() const { return 1 + (1 << 17) / geometry().block_cells(); }

    std::string describe(const io::SnapshotInfo& info) const;

private:
    void add_parents(int level, const comm::Communicator& ranks);

    const StagedLeaves& leaves_;
    std::vector<Level> levels_;
    std::vector<io::Scratch> parent_values_;  // by level
    std::vector<std::pair<Int3, int>> cuts_;  // where the stretch of each rank that has leaves begins
};

}  // namespace flumen::amr
