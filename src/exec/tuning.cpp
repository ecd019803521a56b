#include "exec/tuning.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

#include "exec/device.hpp"
#include "exec/tuned.hpp"

namespace flumen::exec {
namespace {

/// Above four million items, the size no longer changes the best choice.
constexpr int most_size_bits = 23;

Tuning chosen;
/// The same, to be searched without making strings.
std::map<std::tuple<int, std::string_view, std::string_view>, int> chosen_by_view;

struct Timing {
    std::map<Knob, KnobTime> knobs;
    std::vector<KnobTime*> of_next_launch;
    Timestamp start;
    Timestamp end;
};
std::optional<Timing> timing;

}  // namespace

int tuned(const char* name, const char* what, std::int64_t size, std::initializer_list<int> options) {
    if (chosen.empty() && !timing) return *options.begin();
    const int size_bits = std::min(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size))), most_size_bits);
    if (timing) {
        KnobTime& knob = timing->knobs[{name, what, size_bits}];
        knob.options = options;
        timing->of_next_launch.push_back(&knob);
    }
    const auto found = chosen_by_view.find({size_bits, name, what});
    const bool is_offered = found != chosen_by_view.end() && std::ranges::count(options, found->second) > 0;
    return is_offered ? found->second : *options.begin();
}

void use_tuning(Tuning tuning) {
    chosen_by_view.clear();
    chosen = std::move(tuning);
    for (const auto& [knob, value] : chosen) chosen_by_view[{knob.size_bits, knob.launch, knob.what}] = value;
}

void start_timing_knobs() { timing.emplace(); }

std::map<Knob, KnobTime> stop_timing_knobs() {
    auto knobs = timing ? std::move(timing->knobs) : std::map<Knob, KnobTime>();
    timing.reset();
    return knobs;
}

bool run_if_timed(const LaunchType& type, const void* launch) {
    if (!timing || timing->of_next_launch.empty()) return false;
    timing->start.record();
    type.run(launch);
    timing->end.record();
    const double seconds = timing->end.seconds_since(timing->start);
    for (KnobTime* knob : std::exchange(timing->of_next_launch, {})) knob->seconds += seconds;
    return true;
}

}  // namespace flumen::exec
