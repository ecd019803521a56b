// lesgo.conf: blocks, NAME { ... }, of key = value lines, in any letter case and with ! for comments.
#pragma once

#include "solvers/les/import/side_files.hpp"

namespace flumen::les {

class Conf {
public:
    Conf(const std::filesystem::path& file, Trail& trail);

    const std::filesystem::path& file() const { return file_; }
    std::filesystem::path folder() const { return file_.parent_path(); }
    bool has(const std::string& block) const { return given_.contains(block); }
    /// An empty one if the file has none.
    Entries& operator[](const std::string& block) {
        return blocks_.try_emplace(block, file_.string(), trail_).first->second;
    }
    /// Names all that nothing has read.
    void report_unread(std::vector<std::string>& notes) const;

private:
    std::filesystem::path file_;
    Trail& trail_;
    std::map<std::string, Entries> blocks_;
    std::map<std::string, std::string> given_;  // with their places
};

}  // namespace flumen::les
