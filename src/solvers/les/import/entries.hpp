// The keys of one block of a LESGO file. It remembers which were read, so that the rest can be named.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/error.hpp"

namespace flumen::les {

/// The places of the keys that were read since the case last took a line.
using Trail = std::vector<std::string>;

/// Keys are in lower case. A reader without a fallback refuses a missing key.
class Entries {
public:
    Entries(std::string place, Trail& trail) : place_(std::move(place)), trail_(&trail) {}

    /// `known` and `retired` are lists of keys, parted by blanks. Any other key is refused.
    void add(const std::string& key, const std::string& value, const std::string& place, std::string_view known,
             std::string_view retired = {});

    bool has(const std::string& key) const { return entries_.contains(key); }
    std::vector<double> numbers(const std::string& key);
    double number(const std::string& key, std::optional<double> fallback = {});
    /// A whole number from `least` to `most`.
    int choice(const std::string& key, int least, int most, int fallback);
    bool flag(const std::string& key, bool fallback = false);
    std::string text(const std::string& key, std::optional<std::string> fallback = {});

    const std::string& place() const { return place_; }
    std::string place(const std::string& key) const;
    [[noreturn]] void refuse(const std::string& key, const std::string& cause) const;
    /// Adds a note that names the keys that nothing has read.
    void report_unread(std::vector<std::string>& notes) const;

private:
    struct Entry {
        std::string name, value, place;
        bool is_read = false;
    };

    const std::string& read(const std::string& key);

    std::string place_;
    Trail* trail_;
    std::map<std::string, Entry> entries_;
};

/// Parted by blanks, commas and `//`, as Fortran's lists are.
std::vector<std::string> words_of(std::string text);

/// The rows of a file of numbers with no header, each of `least` to `most` numbers. Titles above them are skipped.
std::vector<std::vector<double>> read_rows(const std::filesystem::path& file, std::size_t least, std::size_t most,
                                           bool must_rise);

/// The first of `folder/name` that exists or, if none does, the first, so that reading it fails by that name.
std::filesystem::path find_beside(const std::vector<std::filesystem::path>& folders, const std::string& name);

}  // namespace flumen::les
