#include "config/namelist.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <string_view>

#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::config {
namespace {

constexpr int most_items = 100'000;         // in a file, repeats included
constexpr std::size_t longest_word = 4096;  // a key or a value
constexpr std::string_view blanks = " \t\r";

std::optional<int> whole_number(std::string_view text) {
    int number = 0;
    const auto [end, problem] = std::from_chars(text.begin(), text.end(), number);
    return problem == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

std::string_view take(std::string_view& rest, std::size_t count) {
    const auto taken = rest.substr(0, count);
    rest.remove_prefix(taken.size());
    return taken;
}

bool take_letter(std::string_view& rest, char letter) { return rest.starts_with(letter) && !take(rest, 1).empty(); }

void skip_blanks(std::string_view& rest) { take(rest, rest.find_first_not_of(blanks)); }

bool is_over(std::string_view rest) { return rest.empty() || rest[0] == '!' || rest[0] == '#'; }

/// Takes `&name` or `$name`, if that comes next.
std::string take_group_name(std::string_view& rest) {
    if (!rest.starts_with('&') && !rest.starts_with('$')) return "";
    const auto word = rest.substr(1, rest.find_first_of(" \t\r,!/") - 1);
    return is_identifier(word) ? lower_case(take(rest, word.size() + 1).substr(1)) : "";
}

/// Takes `key =` or `key(...) =`, if that comes next, and gives the key without blanks.
std::string take_key(std::string_view& rest) {
    if (std::isalpha(static_cast<unsigned char>(rest[0])) == 0) return "";
    std::string_view after = rest.substr(0, longest_word);
    const auto size = after.size();
    std::string key;
    do {
        if (take_letter(after, '%')) key += '%';
        skip_blanks(after);
        key += take(after, after.find_first_of(" \t\r,!/'\"(="));
        skip_blanks(after);
        if (after.starts_with('(')) key += take(after, std::min(after.find(')'), size) + 1);
        skip_blanks(after);
    } while (after.starts_with('%'));  // a member of a derived type
    if (!after.starts_with('=')) return "";
    take(rest, size - after.size() + 1);
    std::erase_if(key, [](char c) { return blanks.find(c) != std::string_view::npos; });
    return lower_case(key);
}

}  // namespace

class NamelistFile::Reader {
public:
    explicit Reader(NamelistFile& file) : file_(file) {}

    void read(const std::string& text) {
        for (const std::string& line : lines_of(text)) {
            ++line_;
            read_line(line);
        }
        if (group_ != nullptr) refuse_open_group();
    }

private:
    void read_line(std::string_view rest) {
        for (skip_blanks(rest); !is_over(rest); skip_blanks(rest)) {
            const std::string name = take_group_name(rest);
            if (!name.empty() && name != "end")
                open_group(name);
            else if (group_ == nullptr)
                return;
            else if (name == "end" || take_letter(rest, '/'))
                close_group(rest);
            else if (take_letter(rest, ','))
                next_ += std::exchange(after_value_, false) ? 0 : 1;  // ",," leaves an item alone
            else if (const auto key = take_key(rest); !key.empty())
                open_key(key);
            else
                read_value(rest);
        }
    }

    void open_group(const std::string& name) {
        if (group_ != nullptr) refuse_open_group();
        count_items(1);
        group_ = &file_.groups_.emplace_back(Namelist(file_.file_name_, name));
        group_->line_ = line_;
        key_.clear();
    }

    /// Fortran would end the group at the slash of 5/3 or of a bare path, and silently drop all that follows.
    void close_group(std::string_view after) {
        skip_blanks(after);
        if (!is_over(after) && after[0] != '&' && after[0] != '$' && value_line_ == line_)
            refuse(
                fmt::format("a / ends the group, but \"{}\" follows it; write a fraction as one number, and put a "
                            "path in quotes",
                            trimmed(after.substr(0, 40))));
        group_ = nullptr;
    }

    void open_key(const std::string& key) {
        key_ = key;
        next_ = 1;
        last_ = std::numeric_limits<int>::max();
        has_index_ = after_value_ = false;
        const auto open = key.rfind('(');
        if (open == std::string::npos || !key.ends_with(')')) return;
        const auto range = key.substr(open + 1, key.size() - open - 2);
        if (range.find(',') != std::string::npos) return;  // an item of a matrix is a key of its own
        const auto colon = std::min(range.find(':'), range.size());
        const auto first = colon == 0 && !range.empty() ? 1 : whole_number(range.substr(0, colon));
        const auto last = colon + 1 >= range.size() ? last_ : whole_number(range.substr(colon + 1));
        if (!first || !last || *first < -most_items || *first > most_items)
            refuse(fmt::format("{} needs an index or a range such as (2:5), up to {}", key, most_items));
        key_.resize(open);
        next_ = *first;
        last_ = *last;
        has_index_ = true;
    }

    void read_value(std::string_view& rest) {
        if (key_.empty() || rest[0] == '=')
            refuse(fmt::format("expected key = value, but found \"{}\"", trimmed(rest.substr(0, 40))));
        int repeats = 1;
        if (const auto star = rest.find_first_not_of("0123456789"); star > 0 && star < rest.size() && rest[star] == '*')
            repeats = whole_number(take(rest, star + 1).substr(0, star)).value_or(most_items + 1);
        count_items(repeats);
        const bool is_quoted = rest.starts_with('"') || rest.starts_with('\'');
        const std::string text =
            is_quoted ? take_quoted(rest) : std::string(take(rest, rest.find_first_of(" \t\r,!/=")));
        if (text.size() > longest_word) refuse(fmt::format("a value may have {} characters at most", longest_word));
        if (next_ + repeats - 1 > last_) refuse(fmt::format("{} has more values than its range has items", key_));
        for (int n = 0; n < repeats && (is_quoted || !text.empty()); ++n)
            group_->items_[{key_, next_ + n}] = {text, line_, has_index_};
        next_ += repeats;
        after_value_ = true;
        value_line_ = line_;
    }

    std::string take_quoted(std::string_view& rest) const {
        const char quote = rest[0];
        std::string text;
        for (; rest.starts_with(quote); text += quote) {  // a doubled quote stands for itself
            const auto end = rest.find(quote, 1);
            if (end == std::string_view::npos) refuse("the quote is not closed on this line");
            text += take(rest, end + 1).substr(1, end - 1);
        }
        text.pop_back();
        return trimmed(text);
    }

    void count_items(int count) {
        if (count > most_items - items_) refuse(fmt::format("a file of namelists may hold {} values", most_items));
        items_ += count;
    }

    [[noreturn]] void refuse_open_group() const {
        throw InputError("{}:{}: the namelist &{} has no closing /", file_.file_name_, group_->line_, group_->name_);
    }

    [[noreturn]] void refuse(const std::string& cause) const {
        throw InputError("{}:{}: {}", file_.file_name_, line_, cause);
    }

    NamelistFile& file_;
    Namelist* group_ = nullptr;
    int line_ = 0;
    int value_line_ = 0;
    int items_ = 0;

    // The key whose values are being read.
    std::string key_;
    int next_ = 1;
    int last_ = 1;
    bool has_index_ = false;
    bool after_value_ = false;
};

NamelistFile::NamelistFile(const std::string& text, std::string file_name) : file_name_(std::move(file_name)) {
    Reader(*this).read(text);
}

bool NamelistFile::has(const std::string& name) const { return std::ranges::count(groups_, name, &Namelist::name) > 0; }

Namelist& NamelistFile::group(const std::string& name) {
    const auto first = std::ranges::find(groups_, name, &Namelist::name);
    if (first == groups_.end()) return absent_.emplace(name, Namelist(file_name_, name)).first->second;
    if (const auto second = std::ranges::find(first + 1, groups_.end(), name, &Namelist::name); second != groups_.end())
        throw InputError("{}:{}: the namelist &{} is already on line {}", file_name_, second->line_, name,
                         first->line_);
    return *first;
}

Namelist& NamelistFile::required(const std::string& name) {
    if (!has(name)) throw InputError("{}: there is no namelist &{}", file_name_, name);
    return group(name);
}

Namelist::Address Namelist::address(const std::string& key) {
    const auto open = key.rfind('(');
    const auto index = open != std::string::npos && key.ends_with(')')
                           ? whole_number(key.substr(open + 1, key.size() - open - 2))
                           : std::nullopt;
    return index ? Address(key.substr(0, open), *index) : Address(key, 1);
}

std::string Namelist::text(const std::string& key, const std::string& fallback) {
    if (const auto next = items_.upper_bound({key, 1}); next != items_.end() && next->first.first == key)
        refuse(fmt::format("{}({})", key, next->first.second), "stands after a key that takes one value");
    if (!has(key)) return fallback;
    items_.at(address(key)).is_read = true;
    return value(key);
}

double Namelist::number(const std::string& key, double fallback) {
    const auto found = fortran_number(text(key));
    if (has(key) && !(found && std::isfinite(*found))) refuse(key, "is not a number");
    return found.value_or(fallback);
}

int Namelist::integer(const std::string& key, int fallback) {
    const double found = number(key, fallback);
    if (found != std::floor(found) || std::abs(found) > std::numeric_limits<int>::max())
        refuse(key, "is not a whole number");
    return static_cast<int>(found);
}

bool Namelist::logical(const std::string& key, bool fallback) {
    std::string word = lower_case(text(key, fallback ? "t" : "f"));
    std::erase(word, '.');
    if (word != "t" && word != "true" && word != "f" && word != "false") refuse(key, "is neither .true. nor .false.");
    return word[0] == 't';
}

std::vector<std::string> Namelist::item_keys(const std::string& key) const {
    std::vector<std::string> keys;
    for (auto item = items_.lower_bound({key, 1}); item != items_.end() && item->first.first == key; ++item) {
        keys.push_back(fmt::format("{}({})", key, item->first.second));
        if (item->first.second != std::ssize(keys))
            refuse(keys.back(), fmt::format("is given, but item {} is not", keys.size()));
    }
    return keys;
}

std::vector<double> Namelist::numbers(const std::string& key) {
    std::vector<double> values;
    for (const auto& item : item_keys(key)) values.push_back(number(item));
    return values;
}

std::vector<std::string> Namelist::texts(const std::string& key) {
    std::vector<std::string> values;
    for (const auto& item : item_keys(key)) values.push_back(text(item));
    return values;
}

std::vector<std::string> Namelist::unread() const {
    std::multimap<int, std::string> by_line;
    for (const auto& [where, item] : items_) {
        const auto& [key, index] = where;
        const bool is_alone = index == 1 && !item.has_index && !items_.contains({key, 2});
        if (!item.is_read) by_line.emplace(item.line, is_alone ? key : fmt::format("{}({})", key, index));
    }
    std::vector<std::string> keys;
    for (const auto& [line, key] : by_line) keys.push_back(key);
    return keys;
}

std::string Namelist::place(const std::string& key) const {
    if (!has(key)) return fmt::format("{}: {}", file_name_, key);
    return fmt::format("{}:{}: {}", file_name_, items_.at(address(key)).line, key);
}

void Namelist::refuse(const std::string& key, const std::string& cause) const {
    throw InputError("{}{} {}", place(key), has(key) ? " = " + value(key) : "", cause);
}

}  // namespace flumen::config
