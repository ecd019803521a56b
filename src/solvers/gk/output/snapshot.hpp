// Snapshots: the active points of every plane, as quadrilaterals in space.
#pragma once

#include "io/compression.hpp"
#include "run/solver.hpp"
#include "solvers/gk/output/shown.hpp"

namespace flumen::gk {

struct SnapshotContent {
    std::vector<int> fields;  // among `shown_fields`
    bool only_trapped = false;
    bool as_bp5 = false;
    io::CheckpointLayout layout;
    io::Storage storage{};  // of VTKHDF
};

/// Collective.
run::StagedSnapshot stage_snapshot(Plasma& plasma, const Model& model, const Mesh& mesh, const SnapshotContent& content,
                                   const io::SnapshotInfo& info);

}  // namespace flumen::gk
