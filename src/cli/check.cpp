#include <cmath>

#include "cli/commands.hpp"
#include "config/text.hpp"
#include "exec/host.hpp"
#include "run/plan.hpp"

namespace flumen::cli {
namespace {

/// No single CPU node or GPU holds more.
constexpr double largest_rank_bytes = 4e12;

/// None if the case does not say how long the run is in the output's own measure.
std::optional<double> snapshot_count(const run::Output& output, const config::Section& time) {
    double count = 1;
    if (output.every > 0 && !time.has("end")) return std::nullopt;
    if (output.steps > 0 && !time.has("steps")) return std::nullopt;
    if (output.every > 0) count += std::ceil(time.number("end") / output.every - 1e-9);
    if (output.steps > 0) count += std::ceil(time.number("steps") / static_cast<double>(output.steps));
    return count;
}

void print_disk_use(run::Plan& plan, const run::Estimate& estimate) {
    fmt::print("Disk use:         {} checkpoints of {}\n", plan.checkpoints_kept,
               config::format_bytes(estimate.checkpoint_size));
    for (const auto& output : plan.outputs) {
        const double each = estimate.snapshot_size_per_field * static_cast<double>(output.field_count);
        const auto count = snapshot_count(output, plan.settings.table("time"));
        fmt::print("                  {}: {} each, for each format, before compression{}\n", output.name,
                   config::format_bytes(each),
                   count ? fmt::format("; up to {} of them, {}", *count, config::format_bytes(*count * each)) : "");
    }
}

}  // namespace

void add_check(CLI::App& program) {
    static struct {
        std::string file;
        std::vector<std::string> overrides;
        int ranks = 0;
    } given;
    const Command command(program, "check", "Find the errors in a case and size it, without running it");
    command.required("CASE", given.file, "The case file");
    command.overrides(given.overrides);
    command.positive_option("--ranks", given.ranks,
                            "Size it for this many ranks of a cluster; default: one, on this machine");
    command.does([] {
        run::Plan plan(config::CaseSource::from_file(given.file, given.overrides));
        const int ranks = std::max(1, given.ranks);
        plan.simulation.require_room(ranks,
                                     given.ranks > 0 ? largest_rank_bytes : static_cast<double>(exec::host_memory()));
        plan.simulation.solver().check();

        const run::Estimate estimate = plan.simulation.solver().estimate(ranks);
        fmt::print("{}: no errors\n", given.file);
        fmt::print("Cells:            {:.0f}\n", estimate.cells);
        fmt::print("Decomposition:    {}\n", estimate.decomposition);
        fmt::print("Most ranks:       {} are of use\n", estimate.most_ranks);
        fmt::print("Memory per rank:  {}, on {} rank(s)\n", config::format_bytes(estimate.memory_per_rank), ranks);
        print_disk_use(plan, estimate);
        if (!estimate.caveat.empty()) fmt::print("{}\n", estimate.caveat);
        return finished;
    });
}

}  // namespace flumen::cli
