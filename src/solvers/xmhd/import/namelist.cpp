#include "solvers/xmhd/import/namelist.hpp"

#include <algorithm>
#include <cmath>
#include <regex>
#include <sstream>

#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::xmhd {

Namelist::Namelist(const std::filesystem::path& file) : name_(file.string()) {
    // A comment, the end, a key with its index, or a value.
    const std::regex token(
        R"x((!.*)|(/|[&$]end)|(\w+)\s*(?:\(\s*(\d{1,6})\s*\))?\s*=|'([^']*)'|"([^"]*)"|([^\s,!/=]+|=))x",
        std::regex::icase);
    const auto lines = config::lines_of(config::read_text(file));
    bool has_begun = false;
    std::string key;
    int index = 0;
    for (int number = 1; number <= std::ssize(lines); ++number) {
        const std::string& line = lines[number - 1];
        if (line.size() > 4000) throw InputError("{}:{}: the line is longer than 4000 characters", name_, number);
        for (std::sregex_iterator found(line.begin(), line.end(), token), end; found != end; ++found) {
            const std::smatch& match = *found;
            if (match[1].matched) continue;
            if (!has_begun) {
                has_begun = config::lower_case(match.str()) == "&inputnl";
            } else if (match[2].matched) {
                return;
            } else if (match[3].matched) {
                key = config::lower_case(match[3].str());
                index = match[4].matched ? std::stoi(match[4]) : 0;
            } else if (key.empty() || match.str() == "=") {
                throw InputError("{}:{}: expected key = value, but found \"{}\"", name_, number, match.str());
            } else {
                // A second value shows that the first began a list.
                if (index < 0) {
                    entries_[key + "(1)"] = entries_.extract(key).mapped();
                    index = 2;
                }
                entries_[index == 0 ? key : fmt::format("{}({})", key, index)] = {
                    match[5].str() + match[6].str() + match[7].str(), number};
                index = index == 0 ? -1 : index + 1;
            }
        }
    }
    throw InputError("{}: {}", name_, has_begun ? "the namelist has no closing /" : "there is no namelist &inputnl");
}

std::string Namelist::text(const std::string& key) {
    if (has(key + "(2)")) refuse(key + "(2)", "stands after a key that takes one value");
    if (!has(key)) return "";
    entries_.at(key).is_read = true;
    return value(key);
}

double Namelist::number(const std::string& key, double fallback) {
    const auto found = config::fortran_number(text(key));
    if (has(key) && !(found && std::isfinite(*found))) refuse(key, "is not a number");
    return found.value_or(fallback);
}

std::vector<std::string> Namelist::unread() const {
    std::vector<std::string> keys;
    for (const auto& [key, entry] : entries_)
        if (!entry.is_read) keys.push_back(key);
    std::ranges::stable_sort(keys, {}, [&](const std::string& key) { return entries_.at(key).line; });
    return keys;
}

std::string Namelist::place(const std::string& key) const {
    return has(key) ? fmt::format("{}:{}: {}", name_, entries_.at(key).line, key) : fmt::format("{}: {}", name_, key);
}

void Namelist::refuse(const std::string& key, const std::string& cause) const {
    throw InputError("{}{} {}", place(key), has(key) ? " = " + value(key) : "", cause);
}

std::vector<std::vector<double>> read_rows(const std::filesystem::path& file, std::size_t least) {
    std::vector<std::vector<double>> rows;
    int number = 0;
    for (std::string line : config::lines_of(config::read_text(file))) {
        ++number;
        std::ranges::replace(line, ',', ' ');
        std::istringstream words(line);
        std::vector<double> row;
        for (std::string word; words >> word && config::fortran_number(word);)
            row.push_back(*config::fortran_number(word));
        const std::string rest = config::trimmed(line);
        if (row.empty() && (rows.empty() || rest.empty() || rest[0] == '#' || rest[0] == '!')) continue;
        if (row.size() < least || !std::ranges::all_of(row, [](double value) { return std::isfinite(value); }))
            throw InputError("{}:{}: expected {} number(s)", file.string(), number, least);
        rows.push_back(row);
    }
    if (rows.empty()) throw InputError("{}: there are no rows of numbers", file.string());
    return rows;
}

}  // namespace flumen::xmhd
