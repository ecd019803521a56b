// Snapshot formats, as plug-ins.
#pragma once

#include <optional>

#include "config/registry.hpp"
#include "config/section.hpp"
#include "io/compression.hpp"
#include "solvers/amr/output/hierarchy.hpp"

namespace flumen::amr {

class Format {
public:
    virtual ~Format() = default;
    /// Collective, on the writing thread. The snapshot appears under its name only when it is whole.
    /// Returns that name if ParaView can list such files by time.
    virtual std::optional<io::fs::path> write(const Hierarchy& hierarchy, const io::SnapshotInfo& info,
                                              io::Storage storage, const comm::Communicator& ranks) const = 0;
};

/// The section is the [[output]] entry.
using Formats = config::Registry<Format, const config::Section&>;

}  // namespace flumen::amr
