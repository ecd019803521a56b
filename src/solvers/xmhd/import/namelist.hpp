// The namelist &inputnl of a C1input file. It remembers which keys were asked for.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace flumen::xmhd {

class Namelist {
public:
    struct Entry {
        std::string text;
        int line;
        bool is_read = false;
    };

    explicit Namelist(const std::filesystem::path& file);

    /// Keys are in lower case, and items of a list are `key(1)`, `key(2)` and so on.
    bool has(const std::string& key) const { return entries_.contains(key); }
    double number(const std::string& key, double fallback = 0);
    std::string text(const std::string& key);
    std::vector<std::string> unread() const;
    /// As typed.
    const std::string& value(const std::string& key) const { return entries_.at(key).text; }

    /// "file:line: key", or without the line for one that is absent.
    std::string place(const std::string& key) const;
    [[noreturn]] void refuse(const std::string& key, const std::string& cause) const;

private:
    std::string name_;
    std::map<std::string, Entry> entries_;
};

/// The rows of numbers in a file, each with at least `least`. Rows that start with no number are titles or comments.
std::vector<std::vector<double>> read_rows(const std::filesystem::path& file, std::size_t least);

}  // namespace flumen::xmhd
