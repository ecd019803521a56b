#include "report/report.hpp"

#include <algorithm>
#include <cmath>

#include "config/error.hpp"
#include "config/text.hpp"
#include "report/parts.hpp"

namespace flumen::report {
namespace {

using Facts = std::vector<std::pair<std::string, std::string>>;

constexpr std::size_t most_probes = 8;

void add_facts(Page& page, const Subject& subject) {
    const analysis::Document& summary = subject.run.summary();
    const analysis::Units& units = subject.run.units();
    const std::string reason = summary.text("reason");
    Facts facts{{"solver", subject.run.solver()},
                {"status",
                 summary.has("status") ? summary.text("status") + (reason.empty() ? "" : ": " + reason) : "starting"}};
    if (subject.series.rows() > 0) {
        facts.emplace_back("step", fmt::format("{:.0f}", subject.series["step"].values.back()));
        facts.emplace_back(subject.series["time"].label(), fmt::format("{:.6g}", subject.series["time"].values.back()));
    }
    for (const char* name : {"cells", "updates_per_second", "ranks", "threads"})
        if (const double value = summary.number(name).value_or(0); value > 0)
            facts.emplace_back(name, fmt::format("{:.0f}", value));
    for (const char* name : {"device", "version", "commit"})
        if (summary.has(name)) facts.emplace_back(name, summary.text(name));
    page.facts(facts);

    Names results = summary.names("results");
    std::erase_if(results, [](const std::string& name) { return name.find('.') != std::string::npos; });  // by turbine
    facts.clear();
    for (const auto& name : results) {
        facts.emplace_back(analysis::Quantity{name, units.of(name)}.label(),
                           fmt::format("{:.6g}", summary.number("results." + name).value_or(analysis::missing)));
        if (facts.size() == 10 || &name == &results.back()) page.facts(std::exchange(facts, {}));
    }
}

void add_probes(Page& page, const Subject& subject) {
    const analysis::Document& settings = subject.run.settings();
    const auto probes = static_cast<std::size_t>(settings.size("probe"));
    std::map<std::string, Names> by_field;
    for (std::size_t n = 0; n < std::min(probes, most_probes); ++n) {
        const std::string start = settings.text(fmt::format("probe.{}.name", n)) + ".";
        for (const auto& column : subject.series.columns)
            if (column.name.starts_with(start)) by_field[column.name.substr(start.size())].push_back(column.name);
    }
    if (probes > most_probes) page.note(fmt::format("The first {} of {}.", most_probes, probes));
    for (const auto& [field, columns] : by_field) page.add(curves(field, subject.series, "time", field, columns));
}

void add_timing(Page& page, const Subject& subject) {
    std::vector<std::pair<std::string, double>> phases;
    for (const auto& name : subject.run.summary().names("phases"))
        phases.emplace_back(name, subject.run.summary().number("phases." + name).value_or(0));
    page.bars(phases, "s");
    if (phases.empty()) page.note("A job gives these times when it finishes or is stopped.");
}

void add_case(Page& page, const Subject& subject) {
    page.listing("case.toml", config::read_text(subject.run.folder() / "case.toml"));
}

Parts parts_of(const std::string& solver) {
    const std::map<std::string, Parts (*)()> known{
        {"amr", amr_parts}, {"les", les_parts}, {"edge", edge_parts}, {"gk", gk_parts}, {"xmhd", xmhd_parts}};
    Parts parts = known.contains(solver) ? known.at(solver)() : Parts{};
    parts.insert(parts.begin(), {"", add_facts});
    parts.insert(parts.end(), {{"Probes", add_probes}, {"Time by phase", add_timing}, {"", add_case}});
    return parts;
}

}  // namespace

Names among_fields(const Snapshot& snapshot, Names names) {
    std::erase_if(names,
                  [&](const std::string& name) { return std::ranges::count(snapshot.field_names(), name) == 0; });
    return names;
}

Names columns_ending(const Table& table, const std::string& end) {
    Names names;
    for (const auto& column : table.columns)
        if (column.name.ends_with(end)) names.push_back(column.name);
    return names;
}

Figure relative_changes(const std::string& title, Table series, const Names& names) {
    for (auto& column : series.columns) {
        if (std::ranges::count(names, column.name) == 0 || column.values.empty()) continue;
        const double first = column.values.front();
        for (double& value : column.values) value = first == 0 ? analysis::missing : (value - first) / std::abs(first);
        column.unit = "1";
    }
    return curves(title, series, "time", "relative change", names);
}

std::string report_on(const analysis::Run& run) {
    Page page(analysis::fs::canonical(run.folder()).filename().string());
    Subject subject{run, run.series()};
    for (auto& column : subject.series.columns) {
        if (column.name != "dt") continue;
        std::ranges::replace(column.values, 0.0, analysis::missing);  // before the first step
        // The last step is cut to land on the end.
        if (column.values.size() > 2 && subject.series["time"].values.back() == run.settings().number("time.end"))
            column.values.back() = analysis::missing;
    }
    for (const Part& part : parts_of(run.solver())) {
        page.heading(part.heading);
        try {
            part.add(page, subject);
        } catch (const InputError& error) {
            page.note(error.what());
        }
    }
    return page.to_html();
}

}  // namespace flumen::report
