// What `flumen tune` has found, in the user's cache: a file for each device and thread count, valid for one build.
#pragma once

#include <string>

#include "comm/communicator.hpp"
#include "exec/tuning.hpp"
#include "io/files.hpp"

namespace flumen::run {

struct CachedTuning {
    exec::Tuning tuning;
    std::string note;  // that the file is used, or why not; empty if there is none
};

io::fs::path tuning_file();
/// Collective. That of the root rank.
CachedTuning load_tuning(const comm::Communicator& ranks);
void store_tuning(const exec::Tuning& tuning);

}  // namespace flumen::run
