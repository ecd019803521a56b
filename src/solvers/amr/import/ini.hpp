// Dyablo's .ini: [sections] of key = value lines, in any letter case, with ; or # for comments.
#pragma once

#include <filesystem>

#include "config/entries.hpp"

namespace flumen::amr {

/// Keys are "section.name".
class Ini : public config::Entries {
public:
    Ini(const std::filesystem::path& file, config::Trail& trail);

    bool flag(const std::string& key, bool fallback);
    /// In lower case.
    std::string word(const std::string& key, const std::optional<std::string>& fallback = {});

    /// A line for each key that nothing has read.
    std::vector<std::string> describe_unread() const;
};

}  // namespace flumen::amr
