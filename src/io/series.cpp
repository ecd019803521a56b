#include "io/series.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "config/text.hpp"

namespace flumen::io {
namespace {

std::vector<std::string> whole_lines(const fs::path& path) {
    auto lines = config::split(fs::exists(path) ? read_file(path) : "", '\n');
    if (!lines.empty()) lines.pop_back();  // empty, or the part of a row that a kill has left
    return lines;
}

/// A row that has none counts as the latest.
double step_of(const std::string& row) { return config::to_number(row.substr(0, row.find(','))).value_or(HUGE_VAL); }

}  // namespace

bool SeriesFile::goes_beyond(std::int64_t step) const {
    return std::ranges::any_of(whole_lines(path_) | std::views::drop(1),
                               [&](const std::string& row) { return step_of(row) > static_cast<double>(step); });
}

void SeriesFile::start_at(std::int64_t step) {
    const auto lines = whole_lines(path_);
    header_ = lines.empty() || step == 0 ? std::vector<std::string>{"step"}
                                         : config::split(config::trimmed(lines.front()), ',');
    const std::size_t old_width = header_.size();
    for (const auto& column : columns_) {
        places_.push_back(static_cast<std::size_t>(std::ranges::find(header_, column) - header_.begin()));
        if (places_.back() == header_.size()) header_.push_back(column);
    }

    std::string kept = fmt::format("{}\n", fmt::join(header_, ","));
    for (const std::string& row : lines | std::views::drop(1))
        if (step_of(row) < static_cast<double>(step))
            kept += config::trimmed(row) + std::string(header_.size() - old_width, ',') + "\n";
    replace_file(path_, kept);
}

void SeriesFile::append(std::int64_t step, const std::vector<double>& values) const {
    std::vector<std::string> cells(header_.size());
    cells[0] = std::to_string(step);
    for (std::size_t n = 0; n < values.size(); ++n) cells[places_.at(n)] = fmt::format("{}", values[n]);
    append_to_file(path_, fmt::format("{}\n", fmt::join(cells, ",")));
}

}  // namespace flumen::io
