// Snapshots: subdivided triangles that ParaView opens, and all the unknowns beside them.
#pragma once

#include <optional>

#include "io/compression.hpp"
#include "run/solver.hpp"
#include "solvers/xmhd/assembly/assembler.hpp"

namespace flumen::xmhd {

/// The form's fields or, in a linear run, the real parts of their changes and then the imaginary ones.
std::vector<exec::FieldInfo> shown_fields(bool is_linear);

class Snapshots {
public:
    static std::vector<config::Key> keys();

    Snapshots(const config::Section& output, std::vector<int> fields, bool is_3d);

    /// Collective. A linear run's snapshots also hold the flux of its `equilibrium`.
    run::StagedSnapshot stage(Assembler& assembler, const State& state, const Vector& unknowns,
                              const Vector& equilibrium, const io::SnapshotInfo& info);

private:
    std::vector<int> fields_;
    double phi_;
    int subdivisions_;
    io::Storage storage_;
    std::optional<Region> region_;  // this rank's share of the triangles
};

}  // namespace flumen::xmhd
