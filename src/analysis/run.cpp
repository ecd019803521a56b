#include "analysis/run.hpp"

#include <algorithm>
#include <charconv>

#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::analysis {
namespace {

std::vector<fs::path> entries(const fs::path& folder) {
    if (!fs::is_directory(folder)) return {};
    return {fs::directory_iterator(folder), fs::directory_iterator()};
}

/// Of "<name>_<step>".
std::optional<std::pair<std::string, std::int64_t>> name_and_step(const std::string& stem) {
    const std::size_t bar = stem.rfind('_');
    if (bar == std::string::npos || stem.size() - bar <= 8) return std::nullopt;
    std::int64_t step = 0;
    const auto [end, problem] = std::from_chars(&stem[bar + 1], &stem[stem.size()], step);
    if (problem != std::errc{} || end != &stem[stem.size()]) return std::nullopt;
    return std::pair(stem.substr(0, bar), step);
}

}  // namespace

Run::Run(fs::path folder) : folder_(std::move(folder)) {
    if (!fs::exists(folder_)) throw InputError("{}: no such file or folder", folder_.string());
    if (fs::exists(folder_ / "flumen.json"))
        throw InputError("{}: is a plotfile, which yt opens; Flumen reads its .vtkhdf snapshots", folder_.string());
    if (!fs::exists(folder_ / "history.jsonl")) throw InputError("{}: is not a run folder", folder_.string());
    settings_ = Document::from_toml(config::read_text(folder_ / "case.toml"), folder_ / "case.toml");
    if (const fs::path file = folder_ / "summary.json"; fs::exists(file))
        summary_ = Document::from_json(config::read_text(file), file);
    units_ = Units(settings_);
    for (const auto& name : summary_.names("units")) units_.add({name, summary_.text("units." + name)});
    find_files();
}

void Run::find_files() {
    std::map<std::int64_t, fs::path> table_folders;
    for (const auto& path : entries(folder_ / "snapshots")) {
        const auto named = name_and_step(path.stem().string());
        if (named && path.extension() == ".vtkhdf") snapshots_[named->first][named->second] = path;
        if (named && !path.has_extension() && named->first.ends_with("-profiles")) table_folders[named->second] = path;
    }
    const auto add_output = [&](const std::string& name) {
        if (snapshots_.contains(name) && std::ranges::count(outputs_, name) == 0) outputs_.push_back(name);
    };
    for (int n = 0; n < settings_.size("output"); ++n) add_output(settings_.text(fmt::format("output.{}.name", n)));
    for (const auto& [name, files] : snapshots_) add_output(name);

    for (const auto& place : {folder_ / "tables", table_folders.empty() ? fs::path() : table_folders.rbegin()->second})
        for (const auto& path : entries(place))
            if (path.extension() == ".csv") tables_[path.stem().string()] = path;
}

std::string Run::solver() const { return config::lower_case(settings_.text("solver")); }

Table Run::read(const fs::path& csv, const std::string& name) const {
    Table table = Table::read(csv);
    for (Column& column : table.columns) column.unit = units_.of(column.name, name);
    return table;
}

Table Run::series() const { return fs::exists(folder_ / "series.csv") ? read(folder_ / "series.csv", "") : Table{}; }

Names Run::table_names() const {
    Names names;
    for (const auto& [name, path] : tables_) names.push_back(name);
    return names;
}

Table Run::table(const std::string& name) const {
    return tables_.contains(name) ? read(tables_.at(name), name) : Table{};
}

const std::map<std::int64_t, fs::path>& Run::snapshots(const std::string& output) const {
    if (outputs_.empty()) throw InputError("{}: has no VTKHDF snapshot", folder_.string());
    const auto found = snapshots_.find(output.empty() ? outputs_.front() : output);
    if (found == snapshots_.end())
        throw InputError("{}: has no snapshot of an output \"{}\"{}", folder_.string(), output,
                         config::suggestion_or_list(output, outputs_));
    return found->second;
}

fs::path Run::snapshot(const std::string& output, std::optional<std::int64_t> step) const {
    const auto& files = snapshots(output);
    if (!step) return files.rbegin()->second;
    if (files.contains(*step)) return files.at(*step);
    const auto nearest =
        std::ranges::min_element(files, {}, [&](const auto& file) { return std::abs(file.first - *step); });
    throw InputError("{}: has no snapshot at step {}; the nearest is at {}", folder_.string(), *step, nearest->first);
}

}  // namespace flumen::analysis
