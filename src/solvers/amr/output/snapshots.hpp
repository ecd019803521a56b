// One [[output]] of a case: copies the chosen fields for the writing thread.
#pragma once

#include <memory>
#include <vector>

#include "run/solver.hpp"
#include "solvers/amr/hydro/model.hpp"
#include "solvers/amr/mesh/mesh.hpp"
#include "solvers/amr/output/format.hpp"

namespace flumen::amr {

class Snapshots {
public:
    /// `fields` are indices into the model's shown fields.
    Snapshots(const config::Section& output, const Geometry& geometry, const GasModel& model, std::vector<int> fields);

    /// Collective. What it returns refers to this object.
    run::StagedSnapshot stage(const Mesh& mesh, const GasView& gas, std::vector<StagedParticles> particles,
                              const io::SnapshotInfo& info) const;
    bool writes_particles() const { return writes_particles_; }

    static std::vector<config::Key> keys();

private:
    void require_single_precision_range(const StagedLeaves& leaves, const comm::Communicator& ranks) const;

    const GasModel& model_;
    std::vector<int> fields_;
    std::vector<std::unique_ptr<Format>> formats_;
    io::Storage storage_;
    Region region_{};
    bool writes_particles_ = false;
};

}  // namespace flumen::amr
