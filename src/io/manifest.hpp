// What a checkpoint says about itself, in its manifest.json.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "config/error.hpp"
#include "io/files.hpp"

namespace flumen::io {

/// Raise it with any change that an older program would misread, and go on reading the older formats.
inline constexpr int checkpoint_format = 1;

/// The checkpoint is cut, changed or incomplete. An older one may do.
struct DamagedCheckpoint : InputError {
    using InputError::InputError;
};

struct Manifest {
    struct File {
        std::string name;
        std::uintmax_t bytes = 0;
        std::string checksum;
    };

    std::string solver;
    std::string written_by;
    std::int64_t step = 0;
    double time = 0;
    std::map<std::string, double> numbers;          // of the time loop and the solver; finite
    std::map<std::string, std::string> fixed_keys;  // that a resumed run must keep
    std::vector<File> files;

    std::string to_json() const;
    static Manifest parse(const std::string& text, const fs::path& checkpoint);
    static std::string read_text(const fs::path& checkpoint);
    static fs::path path_in(const fs::path& checkpoint) { return checkpoint / "manifest.json"; }

    /// Checks every `every`-th file from the `first` on against its size and checksum.
    void verify(const fs::path& checkpoint, std::size_t first = 0, std::size_t every = 1) const;
};

}  // namespace flumen::io
