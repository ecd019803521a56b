// Keys are declared once. Parsing, errors, `flumen keys` and the reference pages all come from here.
#pragma once

#include <cstdint>
#include <limits>
#include <set>
#include <string>
#include <vector>

namespace flumen::config {

enum class Type : std::uint8_t {
    flag,
    integer,   // or a formula of the constants
    number,    // likewise
    duration,  // seconds, "90min" or "11:30:00"
    name,      // safe in a file name and a column heading
    label,     // a name that only lets --set reach an entry of a repeated table
    choice,
    text,
    file,   // a small file, which is kept with the run
    path,   // a large file or a folder, which stays where it is
    field,  // a number, a formula of `variables`, or a table file
};

enum class Shape : std::uint8_t { single, list, list_of_pairs };

struct Range {
    double least = -std::numeric_limits<double>::infinity();
    double most = std::numeric_limits<double>::infinity();
    bool open_below = false;

    bool holds(double value) const { return (open_below ? value > least : value >= least) && value <= most; }
    /// Empty if any number will do.
    std::string describe() const;
};

inline constexpr Range positive{.least = 0, .open_below = true};

struct Key {
    std::string path;  // "table.key", or a bare "key" for one that stands above the tables
    Type type = Type::number;
    std::string help;
    std::string fallback{};  // the default, as TOML
    std::string unit{};
    Shape shape = Shape::single;
    Range range{};
    std::vector<std::string> choices{};
    std::vector<std::string> variables{};
    bool required = false;
    bool fixed = false;  // the stored state depends on it, so a resumed run cannot change it

    std::string table() const { return path == name() ? "" : path.substr(0, path.find('.')); }
    std::string name() const { return path.substr(path.find('.') + 1); }
};

/// The key `name` of a repeated table whose entries need no name.
inline Key label_of(const std::string& table) {
    return {.path = table + ".name", .type = Type::label, .help = "A name for --set to reach this entry by."};
}

struct Schema {
    std::string solver;
    std::vector<Key> keys;
    std::set<std::string> repeated;  // tables that may stand several times, as [[probe]]

    void add(const std::vector<Key>& more) { keys.insert(keys.end(), more.begin(), more.end()); }
    const Key* find(const std::string& path) const;
    /// The keys above the tables come first, as the table with no name.
    std::vector<std::string> tables() const;
    std::vector<std::string> names_in(const std::string& table) const;

    std::string to_text() const;
    std::string to_markdown() const;
    std::string to_json_schema() const;
};

}  // namespace flumen::config
