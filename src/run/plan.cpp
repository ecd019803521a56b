#include "run/plan.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "config/text.hpp"
#include "run/checkpoint_keys.hpp"
#include "run/keys.hpp"

namespace flumen::run {
namespace {

std::string unique_name(const config::Section& entry, std::set<std::string>& taken) {
    auto name = entry.text("name");
    if (!taken.insert(name).second)
        entry.refuse("name", fmt::format("\"{}\" is used twice; give each entry its own name", name));
    return name;
}

std::vector<int> chosen_fields(const config::Section& output, const std::vector<exec::FieldInfo>& fields) {
    std::vector<std::string> known;
    known.reserve(fields.size());
    for (const auto& field : fields) known.push_back(field.name);
    std::vector<int> chosen;
    for (const auto& name : output.has("fields") ? output.texts("fields") : known) {
        auto found = std::ranges::find(known, name);
        if (found == known.end()) found = std::ranges::find(known, config::lower_case(name));
        if (found == known.end())
            output.refuse("fields", fmt::format("names the unknown field \"{}\"{}", name,
                                                config::suggestion_or_list(name, known)));
        const auto index = static_cast<int>(found - known.begin());
        if (std::ranges::count(chosen, index) == 0) chosen.push_back(index);
    }
    if (chosen.empty()) output.refuse("fields", "is empty; to write nothing, set output.enabled = false");
    return chosen;
}

}  // namespace

bool Output::is_due(const Clock& clock, double time_before) const {
    const auto multiples = [&](double time) { return std::floor(time / every + 1e-9); };
    return (steps > 0 && clock.step % steps == 0) || (every > 0 && multiples(clock.time) > multiples(time_before));
}

Plan::Plan(config::CaseSource source)
    : settings(std::move(source), schema_of),
      simulation(settings),
      series_steps(settings.table("series").integer("steps")),
      checkpoint_seconds(settings.table("checkpoint").number("every")),
      checkpoint_steps(settings.table("checkpoint").has("steps") ? settings.table("checkpoint").integer("steps") : 0),
      checkpoints_kept(settings.table("checkpoint").integer("keep")),
      checkpoint_layout(run::checkpoint_layout(settings.table("checkpoint"))) {
    if (const auto time = settings.table("time"); time.has("wall_limit")) wall_limit = time.number("wall_limit");
    series_columns = {"time", "dt"};
    std::ranges::copy(simulation.solver().integral_names(), std::back_inserter(series_columns));
    read_probes();
    read_outputs();
    settings.refuse_unused_keys();
}

void Plan::read_probes() {
    std::set<std::string> names;
    for (const auto& probe : settings.entries("probe")) {
        const auto name = unique_name(probe, names);
        simulation.solver().add_probe(probe);
        for (const auto& field : simulation.solver().probe_fields()) series_columns.push_back(name + "." + field.name);
    }
}

void Plan::read_outputs() {
    std::set<std::string> names;
    for (const auto& entry : settings.entries("output", true)) {
        const auto fields = chosen_fields(entry, simulation.solver().fields());
        const Output output{.name = unique_name(entry, names),
                            .every = entry.has("every") ? entry.number("every") : 0,
                            .steps = entry.has("steps") ? entry.integer("steps") : 0,
                            .field_count = fields.size(),
                            .stage = simulation.solver().add_output(entry, fields)};
        if (entry.flag("enabled")) outputs.push_back(output);
    }
}

}  // namespace flumen::run
