// Sets what `tuned` returns, and times the launches that ask for it.
#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "exec/launch.hpp"

namespace flumen::exec {

struct Knob {
    std::string launch;
    std::string what;
    int size_bits = 0;  // sizes within a factor of two share a knob

    auto operator<=>(const Knob&) const = default;
};

using Tuning = std::map<Knob, int>;
/// Not while another thread launches.
void use_tuning(Tuning tuning);

struct KnobTime {
    std::vector<int> options;
    double seconds = 0;  // of its launches
};

/// Between these two, each launch with a knob is timed, and waited for.
void start_timing_knobs();
std::map<Knob, KnobTime> stop_timing_knobs();

/// Runs the launch if it is to be timed.
bool run_if_timed(const LaunchType& type, const void* launch);

}  // namespace flumen::exec
