// A snapshot: a VTKHDF unstructured grid, which ParaView and h5py open, and a folder of profiles as CSV.
#pragma once

#include "io/compression.hpp"
#include "run/solver.hpp"
#include "solvers/edge/output/averages.hpp"
#include "solvers/edge/output/profiles.hpp"

namespace flumen::edge {

/// Collective. Copies `fields` and the averages, if there are any, to the host.
run::StagedSnapshot stage_snapshot(const Grid& grid, const Stage& stage, const Profiles& profiles,
                                   const std::vector<ShownField>& fields, const std::vector<int>& planes,
                                   const Averages* averages, io::Storage storage, const io::SnapshotInfo& info);

}  // namespace flumen::edge
