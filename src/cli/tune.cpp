#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "run/tuner.hpp"
#include "run/tuning_cache.hpp"

namespace flumen::cli {
namespace {

std::vector<std::string> described(const exec::Tuning& tuning) {
    std::vector<std::string> lines;
    for (const auto& [knob, value] : tuning)
        lines.push_back(
            fmt::format("{}, from {} items: {} = {}", knob.launch, (1 << knob.size_bits) / 2, knob.what, value));
    return lines;
}

void print(const run::TuningReport& report, bool as_json) {
    const double to_milliseconds = 1e3 / static_cast<double>(report.steps);
    if (as_json) {
        const nlohmann::ordered_json json{{"steps", report.steps},
                                          {"knobs", report.tried.size()},
                                          {"chosen", described(report.winners)},
                                          {"rejected", described(report.rejected)},
                                          {"usual_milliseconds_per_step", report.usual_seconds * to_milliseconds},
                                          {"milliseconds_per_step", report.tuned_seconds * to_milliseconds},
                                          {"file", run::tuning_file().string()}};
        return fmt::print("{}\n", json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
    }
    for (const auto& line : described(report.winners)) fmt::print("{}\n", line);
    for (const auto& line : described(report.rejected)) fmt::print("Rejected, as it changes the result: {}\n", line);
    fmt::print("{} of {} choices changed. Over {} steps, one takes {:.4g} ms in place of {:.4g}. Kept in {}\n",
               report.winners.size(), report.tried.size(), report.steps, report.tuned_seconds * to_milliseconds,
               report.usual_seconds * to_milliseconds, run::tuning_file().string());
}

}  // namespace

void add_tune(CLI::App& program) {
    static struct {
        std::string file;
        std::vector<std::string> overrides;
        int steps = 0;
        bool json = false;
    } given;
    const Command command(program, "tune", "Find the fastest launches for a case on this machine, for later runs");
    command.required("CASE", given.file, "The case file");
    command.overrides(given.overrides);
    command.positive_option("--steps", given.steps, "Of each trial; default: those of half a second");
    command.flag("--json", given.json, "As JSON");
    command.does([] {
        return with_mpi([](comm::World& world) {
            if (world.ranks().size() > 1)
                throw InputError("tune runs on one rank: give it one rank's share of the mesh, and its threads");
            world.select_device();
            const auto source = config::CaseSource::from_file(given.file, given.overrides);
            run::TuningReport report = run::tune(source, given.steps, world.ranks());
            // What other cases have found stays, where this one has nothing to say.
            exec::Tuning all = run::load_tuning(world.ranks()).tuning;
            for (const exec::Knob& knob : report.tried) all.erase(knob);
            all.insert(report.winners.begin(), report.winners.end());
            run::store_tuning(all);
            print(report, given.json);
            return finished;
        });
    });
}

}  // namespace flumen::cli
