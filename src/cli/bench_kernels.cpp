#include "cli/bench_kernels.hpp"

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>

#include "exec/limits.hpp"
#include "exec/profile.hpp"
#include "exec/timers.hpp"

namespace flumen::cli {
namespace {

constexpr int profiled_steps = 5;  // a whole cycle of les's dynamic model

}  // namespace

void KernelCounts::add_keys(config::Schema& schema) {
    using config::Type;
    schema.repeated.insert("kernel");
    schema.add({{.path = "kernel.name", .type = Type::text, .help = "That of its launch.", .required = true},
                {.path = "kernel.with",
                 .type = Type::text,
                 .help = "Other launches that the counts include, where the back ends divide the work differently.",
                 .shape = config::Shape::list},
                {.path = "kernel.bytes", .help = "That it must read and write, for each cell.", .required = true},
                {.path = "kernel.flops", .help = "For each cell.", .required = true},
                {.path = "kernel.per",
                 .type = Type::text,
                 .help = "The counts are for each step, or for each launch of this name.",
                 .fallback = "\"step\""}});
}

KernelCounts::KernelCounts(config::Case& settings) {
    for (const auto& entry : settings.entries("kernel")) {
        std::vector launches{entry.text("name")};
        if (entry.has("with")) std::ranges::copy(entry.texts("with"), std::back_inserter(launches));
        counts_.push_back({launches, entry.text("per"), entry.number("bytes"), entry.number("flops")});
    }
}

void KernelCounts::add_shares(run::Simulation& simulation, const comm::Communicator& ranks,
                              nlohmann::ordered_json& result) const {
    if (counts_.empty() || ranks.size() > 1 || simulation.has_ended_at(0, simulation.clock().time)) return;
    const double updates_before = simulation.cell_updates();
    exec::start_profile();
    for (int step = 0; step < profiled_steps; ++step) simulation.step();
    auto times_run = exec::stop_profile();
    times_run["step"] = profiled_steps;
    const double cells = (simulation.cell_updates() - updates_before) / profiled_steps;
    auto seconds = exec::take_phase_seconds();
    double all_seconds = 0;
    for (const auto& [name, spent] : seconds) all_seconds += spent;

    const double bandwidth = exec::measure_bandwidth();
    const double flop_rate = exec::measure_flop_rate();
    result["limits"] = {{"bytes_per_second", bandwidth}, {"flops_per_second", flop_rate}};
    result["kernels"] = nlohmann::ordered_json::object();
    for (const Count& count : counts_) {
        double spent = 0;
        for (const std::string& launch : count.launches) spent += seconds[launch];
        if (spent == 0) continue;  // --set has turned it off
        const double cells_a_second = cells * static_cast<double>(times_run[count.per]) / spent;
        const std::string name = count.launches.front() + (count.launches.size() > 1 ? " etc." : "");
        result["kernels"][name] = {{"share_of_time", spent / all_seconds},
                                   {"share_of_bandwidth", count.bytes * cells_a_second / bandwidth},
                                   {"share_of_flops", count.flops * cells_a_second / flop_rate}};
    }
}

void KernelCounts::print_shares(const nlohmann::ordered_json& result) {
    if (!result.contains("kernels")) return;
    const auto giga = [&](const char* limit) { return result.at("limits").at(limit).get<double>() / 1e9; };
    fmt::print("    {:<24}{:>10}{:>20}{:>22}\n", "Kernel", "Of a step",
               fmt::format("Of {:.0f} GB/s", giga("bytes_per_second")),
               fmt::format("Of {:.0f} GFLOP/s", giga("flops_per_second")));
    for (const auto& [name, shares] : result.at("kernels").items()) {
        const auto percent = [&](const char* key) { return 100 * shares.at(key).template get<double>(); };
        fmt::print("    {:<24}{:>9.0f}%{:>19.0f}%{:>21.0f}%\n", name, percent("share_of_time"),
                   percent("share_of_bandwidth"), percent("share_of_flops"));
    }
}

}  // namespace flumen::cli
