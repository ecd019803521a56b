// A whole case, read and checked: the simulation, and what is to be written when.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run/simulation.hpp"

namespace flumen::run {

struct Output {
    std::string name;
    double every = 0;        // zero for never
    std::int64_t steps = 0;  // likewise
    std::size_t field_count = 0;
    SnapshotStager stage;

    /// Whether the step that ended at `clock` and began at `time_before` calls for a snapshot.
    bool is_due(const Clock& clock, double time_before) const;
    bool is_periodic() const { return every > 0 || steps > 0; }
};

/// Touches neither MPI nor the device.
struct Plan {
    explicit Plan(config::CaseSource source);

    config::Case settings;
    Simulation simulation;
    std::vector<Output> outputs;
    std::vector<std::string> series_columns;  // after `step`
    std::int64_t series_steps;
    double checkpoint_seconds;
    std::int64_t checkpoint_steps;  // zero for never
    std::int64_t checkpoints_kept;
    io::CheckpointLayout checkpoint_layout;
    std::optional<double> wall_limit;

private:
    void read_probes();
    void read_outputs();
};

}  // namespace flumen::run
