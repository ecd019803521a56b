#include "config/entries.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "config/error.hpp"
#include "config/fortran_text.hpp"
#include "config/text.hpp"

namespace flumen::config {

void Entries::add(const std::string& key, const Entry& entry) {
    if (const auto [found, is_new] = entries_.try_emplace(key, entry); !is_new && found->second.value != entry.value)
        throw InputError("{}: {} is given twice, here and at {}", entry.place, entry.name, found->second.place);
}

void Entries::add_known(const Entry& entry, std::string_view known, std::string_view retired) {
    const std::string key = lower_case(entry.name);
    const auto names = words_of(std::string(known));
    if (std::ranges::count(names, key) == 0 && std::ranges::count(words_of(std::string(retired)), key) == 0)
        throw InputError("{}: unknown key \"{}\"{}", entry.place, entry.name, suggestion(key, names));
    if (entry.value.empty()) throw InputError("{}: {} has no value; is the file cut?", entry.place, entry.name);
    add(key, entry);
}

std::string Entries::place(const std::string& key) const {
    return has(key) ? fmt::format("{}: {}", entries_.at(key).place, entries_.at(key).name)
                    : fmt::format("{}: {}", place_, key);
}

void Entries::refuse(const std::string& key, const std::string& cause) const {
    throw InputError("{} {}", place(key), cause);
}

bool Entries::lacks(const std::string& key) {
    if (!has(key)) missed_.insert(key);
    return !has(key);
}

const std::string& Entries::read(const std::string& key) {
    if (!has(key)) refuse(key, "is missing");
    Entry& entry = entries_.at(key);
    if (entry.value.empty()) refuse(key, "has no value; is the file cut?");
    trail_->push_back(place(key));
    entry.is_read = true;
    return entry.value;
}

std::vector<double> Entries::numbers(const std::string& key) {
    std::string list = read(key);
    for (std::size_t at = 0; (at = list.find("//", at)) != std::string::npos;) list.replace(at, 2, "  ");
    std::vector<double> values;
    for (const auto& word : words_of(list)) {
        const auto number = fortran_number(word);
        if (!number || !std::isfinite(*number)) refuse(key, fmt::format("must be a plain number, not \"{}\"", word));
        values.push_back(*number);
    }
    return values;
}

double Entries::number(const std::string& key, std::optional<double> fallback) {
    if (lacks(key) && fallback) return *fallback;
    const auto values = numbers(key);
    if (values.size() != 1)
        refuse(key, fmt::format("must be one number, with a point for its decimals, not {}", entries_.at(key).value));
    return values.front();
}

int Entries::whole(const std::string& key, int least, int most, std::optional<int> fallback) {
    const double value = number(key, fallback);
    if (value != std::floor(value) || value < least || value > most)
        refuse(key, fmt::format("must be a whole number from {} to {}, not {}", least, most, value));
    return static_cast<int>(value);
}

bool Entries::logical(const std::string& key, bool fallback) {
    const auto value = lacks(key) ? fallback : fortran_logical(text(key));
    if (!value) refuse(key, fmt::format("must be .true. or .false., not {}", entries_.at(key).value));
    return *value;
}

std::string Entries::text(const std::string& key, const std::optional<std::string>& fallback) {
    if (lacks(key) && fallback) return *fallback;
    constexpr const char* wrapping = "\"',; \t";
    std::string value = read(key);
    value.erase(value.find_last_not_of(wrapping) + 1);
    return value.erase(0, value.find_first_not_of(wrapping));
}

std::map<std::string, Entries::Entry> Entries::unread() const {
    auto left = entries_;
    std::erase_if(left, [](const auto& entry) { return entry.second.is_read; });
    return left;
}

void Entries::report_unread(std::vector<std::string>& notes) const {
    std::vector<std::string> names;
    for (const auto& [key, entry] : unread()) names.push_back(entry.name);
    if (!names.empty()) notes.push_back(fmt::format("{}: not carried over: {}", place_, fmt::join(names, ", ")));
}

}  // namespace flumen::config
