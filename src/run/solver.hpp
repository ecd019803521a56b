// What the time loop needs of a solver.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "config/case.hpp"
#include "config/registry.hpp"
#include "io/checkpoint.hpp"
#include "io/snapshot.hpp"

namespace flumen::run {

struct Clock {
    std::int64_t step = 0;  // whole steps since the run began
    double time = 0;
    double dt = 0;  // of the last step
};

/// What `flumen check` reports.
struct Estimate {
    std::string decomposition;
    double cells = 0;
    std::int64_t most_ranks = 1;
    double memory_per_rank = 0;  // bytes, as the next two
    double checkpoint_size = 0;
    double snapshot_size_per_field = 0;
    std::string size_key;  // "file:line: key", to blame for a mesh that is too large
    std::string caveat;
};

/// Writes a staged copy, on the writers' communicator, and returns the files that ParaView can list by time.
using StagedSnapshot = std::function<std::vector<io::fs::path>(const comm::Communicator&)>;
/// Collective. Copies the state to the host.
using SnapshotStager = std::function<StagedSnapshot(const io::SnapshotInfo&)>;

/// The constructor reads the case. Neither it nor the calls before `start` may touch MPI or the device.
/// From `start` on, every call is collective.
class Solver {
public:
    virtual ~Solver() = default;

    /// The fields of snapshots and, unless they have their own, of probes.
    virtual std::vector<exec::FieldInfo> fields() const = 0;
    virtual std::vector<exec::FieldInfo> probe_fields() const { return fields(); }
    /// The integrals that the log shows.
    virtual std::vector<std::string> logged_integrals() const { return {}; }
    virtual std::vector<std::string> integral_names() const = 0;
    virtual void add_probe(const config::Section& probe) = 0;
    /// `fields` are indices into `fields()`.
    virtual SnapshotStager add_output(const config::Section& output, const std::vector<int>& fields) = 0;
    virtual Estimate estimate(int ranks) const = 0;
    /// Looks, on the host, for the errors that `start` would find.
    virtual void check() const = 0;

    /// One of these three begins a job: from the initial conditions, the run's own checkpoint, or another run's.
    virtual void start(const comm::Communicator& ranks) = 0;
    virtual void resume(const comm::Communicator& ranks, const io::CheckpointReader& checkpoint) = 0;
    virtual void start_from(const comm::Communicator& ranks, const io::CheckpointReader& checkpoint) = 0;

    /// The longest stable step, and where it is set.
    virtual double time_step(const Clock& clock) = 0;
    virtual std::string time_step_limit() = 0;
    /// Throws a RunError with the cause and the place if the state goes wrong.
    virtual void advance(const Clock& clock, double dt) = 0;

    virtual std::int64_t cells() const = 0;
    virtual std::vector<double> integrals() = 0;
    /// Each field at each probe, probe by probe.
    virtual std::vector<double> probe_values() = 0;
    virtual std::map<std::string, double> results() = 0;
    /// CSV files, by their name in tables/, that are rewritten with each checkpoint. Only the root's text counts.
    virtual std::map<std::string, std::string> tables() { return {}; }
    virtual void save(io::CheckpointWriter& checkpoint) = 0;
};

/// Another code's input, converted.
struct ImportedCase {
    std::string text;
    std::vector<std::string> origins;               // of each line, as "file:line: key"
    std::map<std::string, std::string> side_files;  // by the name that the case gives them
    std::vector<std::string> notes;                 // what was translated, and what was not carried over
};

/// Registered in `Importers`, by the name of the other code's file.
class Importer {
public:
    virtual ~Importer() = default;
    virtual bool recognises(const io::fs::path& file) const = 0;
    /// The names of the side files start with `prefix`. Throws an InputError if the physics would change.
    virtual ImportedCase convert(const io::fs::path& file, const std::string& prefix) const = 0;
};

using Importers = config::Registry<Importer>;

/// Registered once a solver, in `Solvers`.
class SolverKind {
public:
    virtual ~SolverKind() = default;
    virtual void declare_keys(config::Schema& schema) const = 0;
    virtual std::unique_ptr<Solver> make(config::Case& settings) const = 0;
};

using Solvers = config::Registry<SolverKind>;

}  // namespace flumen::run
