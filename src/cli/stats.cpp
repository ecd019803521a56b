#include <nlohmann/json.hpp>

#include "analysis/reductions.hpp"
#include "cli/looking.hpp"

namespace flumen::cli {
namespace {

using All = std::vector<analysis::Statistics>;

void print_json(const analysis::Description& description, const All& all) {
    nlohmann::ordered_json json{{"step", description.step},
                                {"time", description.time},
                                {"cells", all.front().cells},
                                {"volume", all.front().volume}};
    for (const auto& field : all)
        json["fields"][field.name] = {{"unit", field.unit},           {"minimum", field.minimum},
                                      {"maximum", field.maximum},     {"mean", field.mean},
                                      {"deviation", field.deviation}, {"integral", field.integral()}};
    fmt::print("{}\n", json.dump(2));
}

void print_table(const analysis::Description& description, const All& all) {
    fmt::print("step {}, t = {:.6g}: {} cells, volume {:.6g}\n", description.step, description.time, all.front().cells,
               all.front().volume);
    std::size_t width = 5;
    for (const auto& field : all) width = std::max(width, field.name.size());
    fmt::print("{:<{}}{:>14}{:>14}{:>14}{:>14}{:>14}  unit\n", "field", width, "minimum", "maximum", "mean",
               "deviation", "integral");
    for (const auto& field : all)
        fmt::print("{:<{}}{:>14.6g}{:>14.6g}{:>14.6g}{:>14.6g}{:>14.6g}  {}\n", field.name, width, field.minimum,
                   field.maximum, field.mean, field.deviation, field.integral(), field.unit);
}

}  // namespace

void add_stats(CLI::App& program) {
    static Source source;
    static bool as_json = false;
    const Command command(program, "stats", "Print the extremes, means and integrals of a snapshot's fields");
    source.add_to(command, "Default: all");
    command.flag("--json", as_json, "As JSON");
    command.does([] {
        const auto snapshot = source.open();
        const All all = statistics(*snapshot, source.fields_of(*snapshot), source.selection());
        (as_json ? print_json : print_table)(snapshot->description(), all);
        return finished;
    });
}

}  // namespace flumen::cli
