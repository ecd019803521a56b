// The keys and values of another code's input. It remembers which were read, so that the rest can be named.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace flumen::config {

/// The places of the keys that were read since the imported case last took a line.
using Trail = std::vector<std::string>;

/// Ask for keys in lower case. A reader without a fallback refuses a missing key.
class Entries {
public:
    struct Entry {
        std::string name, value, place;  // as typed, and "file:line"
        bool is_read = false;
    };

    Entries(std::string place, Trail& trail) : place_(std::move(place)), trail_(&trail) {}

    /// Refuses a key that already has another value.
    void add(const std::string& key, const Entry& entry);
    /// Also refuses an empty value, and a name that is in neither of two lists, which blanks part.
    void add_known(const Entry& entry, std::string_view known, std::string_view retired = {});

    bool has(const std::string& key) const { return entries_.contains(key); }
    /// Parted by blanks, commas or `//`.
    std::vector<double> numbers(const std::string& key);
    double number(const std::string& key, std::optional<double> fallback = {});
    int whole(const std::string& key, int least, int most, std::optional<int> fallback = {});
    /// As Fortran spells it.
    bool logical(const std::string& key, bool fallback = false);
    /// Without the quotes and separators at its ends.
    std::string text(const std::string& key, const std::optional<std::string>& fallback = {});

    const std::string& place() const { return place_; }
    std::string place(const std::string& key) const;
    [[noreturn]] void refuse(const std::string& key, const std::string& cause) const;

    /// By key.
    std::map<std::string, Entry> unread() const;
    /// Adds a note that names them.
    void report_unread(std::vector<std::string>& notes) const;
    /// The keys that were absent when they were asked for.
    const std::set<std::string>& missed() const { return missed_; }

private:
    bool lacks(const std::string& key);
    const std::string& read(const std::string& key);

    std::string place_;
    Trail* trail_;
    std::map<std::string, Entry> entries_;
    std::set<std::string> missed_;
};

}  // namespace flumen::config
