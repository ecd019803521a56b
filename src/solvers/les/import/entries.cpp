#include "solvers/les/import/entries.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <sstream>

#include "config/text.hpp"

namespace flumen::les {

std::vector<std::string> words_of(std::string text) {
    std::ranges::replace_if(text, [](char c) { return c == ',' || c == '/' || c == '"'; }, ' ');
    std::istringstream stream(text);
    return {std::istream_iterator<std::string>(stream), {}};
}

void Entries::add(const std::string& key, const std::string& value, const std::string& place, std::string_view known,
                  std::string_view retired) {
    const std::string name = config::lower_case(key);
    const auto names = words_of(std::string(known));
    if (std::ranges::count(names, name) == 0 && std::ranges::count(words_of(std::string(retired)), name) == 0)
        throw InputError("{}: unknown key \"{}\"{}", place, key, config::suggestion(name, names));
    if (value.empty()) throw InputError("{}: {} has no value; is the file cut?", place, key);
    if (const auto [entry, is_new] = entries_.try_emplace(name, key, value, place);
        !is_new && entry->second.value != value)
        throw InputError("{}: {} is given twice, here and at {}", place, key, entry->second.place);
}

std::string Entries::place(const std::string& key) const {
    return has(key) ? fmt::format("{}: {}", entries_.at(key).place, entries_.at(key).name)
                    : fmt::format("{}: {}", place_, key);
}

void Entries::refuse(const std::string& key, const std::string& cause) const {
    throw InputError("{} {}", place(key), cause);
}

const std::string& Entries::read(const std::string& key) {
    if (!has(key)) refuse(key, "is missing");
    trail_->push_back(place(key));
    entries_.at(key).is_read = true;
    return entries_.at(key).value;
}

std::vector<double> Entries::numbers(const std::string& key) {
    const std::string& value = read(key);
    if (const auto slash = value.find('/'); slash != std::string::npos && value.find("//") != slash)
        refuse(key, fmt::format("must be a plain number, not {}", value));
    std::vector<double> values;
    for (const auto& word : words_of(value)) {
        const auto number = config::fortran_number(word);
        if (!number || !std::isfinite(*number)) refuse(key, fmt::format("must be a number, not \"{}\"", word));
        values.push_back(*number);
    }
    return values;
}

double Entries::number(const std::string& key, std::optional<double> fallback) {
    if (!has(key) && fallback) return *fallback;
    const auto values = numbers(key);
    if (values.size() != 1)
        refuse(key, fmt::format("must be one number, with a point for its decimals, not {}", entries_.at(key).value));
    return values.front();
}

int Entries::choice(const std::string& key, int least, int most, int fallback) {
    const double value = number(key, fallback);
    if (value != std::floor(value) || value < least || value > most)
        refuse(key, fmt::format("must be a whole number from {} to {}, not {}", least, most, value));
    return static_cast<int>(value);
}

bool Entries::flag(const std::string& key, bool fallback) {
    if (!has(key)) return fallback;
    std::string word = config::lower_case(text(key));
    std::erase(word, '.');
    if (word != "true" && word != "t" && word != "false" && word != "f")
        refuse(key, fmt::format("must be .true. or .false., not {}", entries_.at(key).value));
    return word.front() == 't';
}

std::string Entries::text(const std::string& key, std::optional<std::string> fallback) {
    if (!has(key) && fallback) return *fallback;
    std::string value = read(key);
    std::erase_if(value, [](char c) { return c == '"' || c == '\'' || c == ',' || c == ';'; });
    return config::trimmed(value);
}

void Entries::report_unread(std::vector<std::string>& notes) const {
    std::vector<std::string> names;
    for (const auto& [key, entry] : entries_)
        if (!entry.is_read) names.push_back(entry.name);
    if (!names.empty()) notes.push_back(fmt::format("{}: not carried over: {}", place_, fmt::join(names, ", ")));
}

std::vector<std::vector<double>> read_rows(const std::filesystem::path& file, std::size_t least, std::size_t most,
                                           bool must_rise) {
    std::vector<std::vector<double>> rows;
    int number = 0;
    for (std::string line : config::lines_of(config::read_text(file))) {
        const auto place = fmt::format("{}:{}", file.string(), ++number);
        line = line.substr(0, std::min(line.find('!'), line.find("# ")));
        if (line.find(';') != std::string::npos)
            std::ranges::replace(line, ',', '.');  // as spreadsheets in much of Europe save it
        std::ranges::replace_if(line, [](char c) { return c == ';' || c == '|'; }, ' ');
        const auto words = words_of(line);
        std::vector<double> row;
        for (const auto& word : words)
            if (const auto value = config::fortran_number(word); value && std::isfinite(*value)) row.push_back(*value);
        if (words.empty() || words == std::vector<std::string>{"EOT"} ||
            (rows.empty() && 2 * row.size() < words.size()))
            continue;
        if (row.size() != words.size()) throw InputError("{}: holds something that is not a number", place);
        if (!rows.empty() && row.size() != rows.front().size())
            throw InputError("{}: {} numbers, where the rows above have {}; is the file cut?", place, row.size(),
                             rows.front().size());
        if (row.size() < least || row.size() > most)
            throw InputError("{}: {} numbers, where {} are needed", place, row.size(), least);
        if (!rows.empty() && row == rows.back() && must_rise) continue;
        if (!rows.empty() && must_rise && row[0] <= rows.back()[0])
            throw InputError("{}: the first number must rise from row to row", place);
        rows.push_back(row);
    }
    if (rows.empty()) throw InputError("{}: has no row of numbers; is the file cut?", file.string());
    return rows;
}

std::filesystem::path find_beside(const std::vector<std::filesystem::path>& folders, const std::string& name) {
    const auto found =
        std::ranges::find_if(folders, [&](const auto& folder) { return std::filesystem::exists(folder / name); });
    return (found == folders.end() ? folders.front() : *found) / name;
}

}  // namespace flumen::les
