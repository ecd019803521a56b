// Writes the series, the snapshots and the checkpoints of a job. Every call is collective.
#pragma once

#include <optional>

#include "io/background.hpp"
#include "io/series.hpp"
#include "run/folder.hpp"
#include "run/log.hpp"
#include "run/plan.hpp"

namespace flumen::run {

class Recorder {
public:
    Recorder(const comm::World& world, Plan& plan, const RunFolder& folder, Log& log);

    /// Cuts the folder's output back to the present step. `resumed` says that this step has its checkpoint.
    void begin(bool resumed);
    /// Writes what the step that began at `time_before` calls for.
    void after_step(double time_before);
    void checkpoint();
    /// The last row and a checkpoint; at the end of the run, also the last snapshots.
    void end();

    std::optional<std::int64_t> last_checkpoint() const { return last_checkpoint_; }

private:
    const Clock& clock() const { return plan_.simulation.clock(); }
    /// Those of a row. Throws a RunError if one is not finite.
    std::vector<double> finite_values();
    void row();
    void write_tables();
    void snapshot(std::size_t output);

    comm::Communicator ranks_;
    Plan& plan_;
    const RunFolder& folder_;
    Log& log_;
    io::SeriesFile series_;
    io::BackgroundWriter writer_;
    std::optional<std::int64_t> last_row_;
    std::optional<std::int64_t> last_checkpoint_;
    std::vector<std::optional<std::int64_t>> last_snapshots_;
};

}  // namespace flumen::run
