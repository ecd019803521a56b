// history.jsonl and summary.json: how a run came to be, and how its last job ended.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "run/folder.hpp"
#include "run/simulation.hpp"

namespace flumen::run {

/// What a job runs on.
struct Machine {
    std::string device;
    int ranks = 1;
    int threads = 1;
};

struct Summary {
    std::string status;  // running, finished, stopped or failed
    std::string reason;  // for the last two
    Clock clock;
    std::int64_t cells = 0;
    double updates_per_second = 0;
    double peak_memory_bytes = 0;
    std::map<std::string, double> phases;
    std::map<std::string, double> results;
    std::map<std::string, std::string> units;  // of the fields
};

/// `parent` is the checkpoint of another run that this job starts from, if any.
void append_history(const RunFolder& folder, const config::Case& settings, const Machine& machine,
                    std::int64_t first_step, const fs::path& parent);
/// The parent that the run's first job recorded; empty if none.
fs::path recorded_parent(const RunFolder& folder);

void write_summary(const RunFolder& folder, const std::string& solver, const Machine& machine, const Summary& summary);
/// Empty if there is no readable summary.
std::string recorded_status(const RunFolder& folder);

}  // namespace flumen::run
