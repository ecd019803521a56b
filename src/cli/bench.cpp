// A benchmark is an ordinary case from bench/, stepped by the ordinary solver, with no files written.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/bench_kernels.hpp"
#include "cli/catalogue.hpp"
#include "cli/commands.hpp"
#include "exec/timers.hpp"
#include "run/comparison.hpp"
#include "run/keys.hpp"
#include "run/simulation.hpp"
#include "run/tuning_cache.hpp"

namespace flumen::cli {
namespace {

using Json = nlohmann::ordered_json;

config::Schema schema_with_bench_keys(const std::string& solver) {
    using config::Type;
    auto schema = run::schema_of(solver);
    schema.add({{.path = "bench.warm_up", .type = Type::integer, .help = "Steps that are not timed.", .required = true},
                {.path = "bench.device",
                 .type = Type::choice,
                 .help = "Where it is run when no name is given.",
                 .choices = {"cpu", "gpu"},
                 .required = true},
                {.path = "bench.threads", .type = Type::integer, .help = "Default: all.", .range = {1, 4096}}});
    KernelCounts::add_keys(schema);
    return schema;
}

Json machine(const comm::World& world) {
    return {{"device", exec::device_name()},
            {"ranks", world.ranks().size()},
            {"threads", comm::thread_count()},
            {"commit", run::commit}};
}

/// Null for a benchmark that is meant for the other kind of device, unless it is `named`.
Json measure(comm::World& world, const config::CaseSource& source, bool named) {
    const std::string solver = source.name.substr(0, source.name.find('/'));
    if (std::ranges::count(run::Comparisons::names(), solver) > 0 && !source.name.starts_with(solver + "/kernels")) {
        Json result{{"name", source.name}};
        for (const auto& [name, value] : run::Comparisons::make(solver)->measure(source, world.ranks()))
            result[name] = value;
        result.update(machine(world));
        return result;
    }
    config::Case settings(source, schema_with_bench_keys);
    const auto bench = settings.table("bench");
    if ((bench.text("device") == "gpu") != exec::on_gpu && !named) return {};
    run::Simulation simulation(settings);
    const auto warm_up = bench.integer("warm_up");
    if (simulation.has_ended_at(warm_up, 0)) bench.refuse("warm_up", "leaves no step to time");
    const int usual_threads = comm::thread_count();
    if (bench.has("threads")) comm::set_thread_count(static_cast<int>(bench.integer("threads")));
    const KernelCounts counts(settings);
    settings.refuse_unused_keys();
    const run::CachedTuning cached = run::load_tuning(world.ranks());
    exec::use_tuning(cached.tuning);
    if (!cached.note.empty()) fmt::print(stderr, "{}\n", cached.note);

    simulation.start(world.ranks());
    while (simulation.clock().step < warm_up && !simulation.has_ended()) simulation.step();
    exec::take_phase_seconds();
    const double updates_before = simulation.cell_updates();
    const double seconds_before = simulation.stepping_seconds();
    while (!simulation.has_ended()) simulation.step();

    const double updates = simulation.cell_updates() - updates_before;
    const double seconds = world.ranks().max(simulation.stepping_seconds() - seconds_before);
    const auto steps = static_cast<double>(simulation.clock().step - warm_up);
    Json result{{"name", source.name},
                {"million_updates_per_second", updates / seconds / 1e6},
                {"milliseconds_per_step", 1e3 * seconds / steps},
                {"nanoseconds_per_cell_step", 1e9 * seconds / updates},
                {"mean_cells", updates / steps},
                {"steps", steps},
                {"end_time", simulation.clock().time}};
    for (const auto& [phase, spent] : exec::take_phase_seconds()) result["share_of_time"][phase] = spent / seconds;
    for (const auto& [name, value] : simulation.solver().results()) result["results"][name] = value;
    // The peak is that of the whole process, so it belongs to this case only if no larger one ran before it.
    static std::size_t earlier_peak = 0;
    const std::size_t peak = exec::peak_memory();
    if (world.ranks().size() == 1 && peak > earlier_peak)
        result["bytes_per_cell"] = static_cast<double>(peak) / static_cast<double>(simulation.solver().cells());
    earlier_peak = peak;
    counts.add_shares(simulation, world.ranks(), result);
    result.update(machine(world));
    comm::set_thread_count(usual_threads);
    exec::use_tuning({});
    return result;
}

void print_comparison(const Json& result) {
    fmt::print("{}: {}\n", result.at("name").get<std::string>(), result.at("device").get<std::string>());
    for (const auto& [name, value] : result.items())
        if (value.is_number()) fmt::print("    {:<36}{:.4g}\n", name, value.get<double>());
    std::fflush(stdout);
}

void print(const Json& result) {
    if (!result.contains("share_of_time")) return print_comparison(result);
    const auto number = [&](const char* key) { return result.at(key).get<double>(); };
    fmt::print(
        "{}: {:.5g} million updates a second ({:.4g} ns each), {:.4g} ms a step, {:.4g} million cells{}\n    {} "
        "rank(s) x {} thread(s), "
        "{}\n   ",
        result.at("name").get<std::string>(), number("million_updates_per_second"), number("nanoseconds_per_cell_step"),
        number("milliseconds_per_step"), number("mean_cells") / 1e6,
        result.contains("bytes_per_cell") ? fmt::format(", {:.1f} bytes a cell", number("bytes_per_cell")) : "",
        number("ranks"), number("threads"), result.at("device").get<std::string>());
    for (const auto& [phase, share] : result.at("share_of_time").items())
        fmt::print(" {} {:.1f}%", phase, 100 * share.get<double>());
    fmt::print("\n");
    KernelCounts::print_shares(result);
    std::fflush(stdout);
}

}  // namespace

void add_bench(CLI::App& program) {
    static struct {
        std::vector<std::string> names;
        std::vector<std::string> overrides;
        bool json = false;
        bool list = false;
    } given;
    const Command command(program, "bench", "Run benchmarks");
    command.option("NAME", given.names, "Such as amr/uniform, or a solver; default: all for this kind of device");
    command.overrides(given.overrides);
    command.flag("--json", given.json, "As JSON");
    command.flag("--list", given.list, "Only list them");
    command.does([] {
        const Catalogue benchmarks("bench");
        if (given.list) {
            for (const auto& [name, text] : benchmarks.cases()) fmt::print("{:<24}{}\n", name, Catalogue::title(text));
            return finished;
        }
        return with_mpi([&](comm::World& world) {
            std::vector<std::pair<std::string, bool>> names;  // and whether each was named itself
            for (const auto& typed : given.names.empty() ? run::Solvers::names() : given.names) {
                const bool is_solver = std::ranges::count(run::Solvers::names(), typed) > 0;
                if (!is_solver) names.emplace_back(benchmarks.full_name(typed), true);
                for (const auto& [name, text] : benchmarks.cases())
                    if (is_solver && name.starts_with(typed + "/")) names.emplace_back(name, false);
            }
            world.select_device();
            Json results = Json::array();
            for (const auto& [name, named] : names) {
                const Json result = measure(
                    world, {benchmarks.cases().at(name), name, ".", given.overrides, benchmarks.files_of(name)}, named);
                if (result.is_null() || !world.ranks().is_root()) continue;
                given.json ? results.push_back(result) : print(result);
            }
            if (given.json && world.ranks().is_root()) fmt::print("{}\n", results.dump(2));
            return finished;
        });
    });
}

}  // namespace flumen::cli
