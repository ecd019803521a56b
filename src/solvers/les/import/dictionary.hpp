// The files of LESGO's inputATM/: `key value` lines, { } blocks and ( ) lists, with !, // and /* */ for comments.
#pragma once

#include "solvers/les/import/side_files.hpp"

namespace flumen::les {

struct Dictionary {
    struct Row {
        std::string place;
        std::vector<std::string> words;
    };

    /// The keys of a block count as the file's own, unless its name starts with TURBINE_.
    Dictionary(const std::filesystem::path& file, Trail& trail, std::string_view known);

    /// Refuses a list that is missing or empty.
    const std::vector<Row>& list(const std::string& name) const;

    Entries entries;
    std::vector<std::pair<std::string, Entries>> turbines;
    std::map<std::string, std::vector<Row>> lists;
};

}  // namespace flumen::les
