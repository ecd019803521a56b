// What the readers of LESGO's files take from the core, and where they look for a file.
#pragma once

#include <algorithm>
#include <filesystem>

#include "config/entries.hpp"
#include "config/error.hpp"
#include "config/table.hpp"
#include "importing/draft.hpp"

namespace flumen::les {

using config::Entries;
using config::Table;
using config::Trail;
using importing::Draft;

/// The first of `folder/name` that exists or, if none does, the first, so that reading it fails by that name.
inline std::filesystem::path find_beside(const std::vector<std::filesystem::path>& folders, const std::string& name) {
    std::error_code ignored;
    const auto found = std::ranges::find_if(
        folders, [&](const auto& folder) { return std::filesystem::exists(folder / name, ignored); });
    return (found == folders.end() ? folders.front() : *found) / name;
}

}  // namespace flumen::les
