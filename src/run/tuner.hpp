// The search of `flumen tune`.
#pragma once

#include <cstdint>
#include <vector>

#include "comm/communicator.hpp"
#include "config/case.hpp"
#include "exec/tuning.hpp"

namespace flumen::run {

struct TuningReport {
    std::int64_t steps = 0;  // of each trial
    std::vector<exec::Knob> tried;
    exec::Tuning winners;
    exec::Tuning rejected;  // were faster, but changed the result
    double usual_seconds = 0;
    double tuned_seconds = 0;
};

/// On one rank. Each trial takes the case's first steps: `steps`, or at 0 as many as take about half a second.
TuningReport tune(const config::CaseSource& source, std::int64_t steps, const comm::Communicator& ranks);

}  // namespace flumen::run
