// Dyablo's .ini: [sections] of key = value lines, in any letter case, with ; or # for comments.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace flumen::amr {

/// Keys are "section.name", in lower case. It remembers which were read, so that the rest can be named.
class Ini {
public:
    explicit Ini(const std::filesystem::path& file);

    bool has(const std::string& key) const { return entries_.contains(key); }
    /// A reader without a fallback refuses a missing key.
    double number(const std::string& key, std::optional<double> fallback = {});
    int whole(const std::string& key, int least, int most, std::optional<int> fallback = {});
    bool flag(const std::string& key, bool fallback);
    /// In lower case.
    std::string word(const std::string& key, const std::optional<std::string>& fallback = {});

    std::string place(const std::string& key) const;
    [[noreturn]] void refuse(const std::string& key, const std::string& cause) const;
    /// The places of the keys that were read since the last call.
    std::string take_trail();
    /// A line for each key that nothing has read.
    std::vector<std::string> describe_unread() const;

private:
    struct Entry {
        std::string name, value, place;
        bool is_read = false;
    };

    const std::string& read(const std::string& key);

    std::string file_;
    std::map<std::string, Entry> entries_;
    std::vector<std::string> asked_for_;
    std::vector<std::string> trail_;
};

}  // namespace flumen::amr
