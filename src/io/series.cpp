#include "io/series.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "config/text.hpp"

namespace flumen::io {

std::string SeriesFile::start_at(std::int64_t step) {
    const std::string old = fs::exists(path_) ? read_file(path_) : "";
    auto lines = config::split(old, '\n');
    if (!lines.empty()) lines.pop_back();  // empty, or the part of a row that a kill has left

    header_ = lines.empty() || step == 0 ? std::vector<std::string>{"step"}
                                         : config::split(config::trimmed(lines.front()), ',');
    const std::size_t old_width = header_.size();
    for (const auto& column : columns_) {
        places_.push_back(static_cast<std::size_t>(std::ranges::find(header_, column) - header_.begin()));
        if (places_.back() == header_.size()) header_.push_back(column);
    }

    std::string kept = fmt::format("{}\n", fmt::join(header_, ","));
    bool dropped = false;
    for (std::size_t n = 1; n < lines.size(); ++n) {
        const auto row_step = config::to_number(lines[n].substr(0, lines[n].find(',')));
        if (row_step && *row_step < static_cast<double>(step))
            kept += config::trimmed(lines[n]) + std::string(header_.size() - old_width, ',') + "\n";
        else
            dropped = dropped || row_step != static_cast<double>(step);
    }
    replace_file(path_, kept);
    return dropped ? old : "";
}

void SeriesFile::append(std::int64_t step, const std::vector<double>& values) const {
    std::vector<std::string> cells(header_.size());
    cells[0] = std::to_string(step);
    for (std::size_t n = 0; n < values.size(); ++n) cells[places_.at(n)] = fmt::format("{}", values[n]);
    append_to_file(path_, fmt::format("{}\n", fmt::join(cells, ",")));
}

}  // namespace flumen::io
