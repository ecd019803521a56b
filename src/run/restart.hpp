// Finds the checkpoint that a job starts from.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "io/checkpoint.hpp"
#include "run/folder.hpp"
#include "run/log.hpp"

namespace flumen::run {

/// Splits "NAME@STEP"; the step is optional.
std::pair<std::string, std::optional<std::int64_t>> split_at_step(const std::string& text);

/// Collective. Skips damaged checkpoints, and says so. Null if there is none at all; throws if none is sound.
std::unique_ptr<io::CheckpointReader> open_newest_checkpoint(const RunFolder& folder, const comm::Communicator& ranks,
                                                             Log& log);

/// Collective. `from` is DIR[@STEP] or a checkpoint's own folder.
std::unique_ptr<io::CheckpointReader> open_parent(const std::string& from, const comm::Communicator& ranks, Log& log);

}  // namespace flumen::run
