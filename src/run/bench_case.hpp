// What benchmarks need that run one case in several ways.
#pragma once

#include <unistd.h>

#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "config/case.hpp"
#include "io/files.hpp"

namespace flumen::run {

/// The case, with more overrides before the user's own.
inline config::CaseSource with_overrides(config::CaseSource source, const std::vector<std::string>& more) {
    source.overrides.insert(source.overrides.begin(), more.begin(), more.end());
    return source;
}

/// A folder in the working folder, which all ranks can see, for as long as this lives. Making one is collective.
class ScratchFolder {
public:
    explicit ScratchFolder(const comm::Communicator& ranks)
        : is_owner_(ranks.is_root()), path_(ranks.broadcast(".flumen-bench-" + std::to_string(getpid()))) {
        ranks.on_root([&] { io::fs::create_directories(path_); });
    }
    ~ScratchFolder() {
        std::error_code ignored;
        if (is_owner_) io::fs::remove_all(path_, ignored);
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    io::fs::path operator/(const std::string& name) const { return path_ / name; }

private:
    bool is_owner_;
    io::fs::path path_;
};

}  // namespace flumen::run
