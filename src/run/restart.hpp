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
/// Likewise, unless all of it names a folder.
std::pair<std::string, std::optional<std::int64_t>> folder_and_step(const std::string& text);

/// Collective. That of `step`, or else the newest: it skips damaged ones, says so, and throws if none is sound.
/// Null if there is none at all, and none was asked for.
std::unique_ptr<io::CheckpointReader> open_checkpoint(const RunFolder& folder, std::optional<std::int64_t> step,
                                                      const comm::Communicator& ranks, Log& log);

/// Collective. `from` is DIR[@STEP] or a checkpoint's own folder.
std::unique_ptr<io::CheckpointReader> open_parent(const std::string& from, const comm::Communicator& ranks, Log& log);

}  // namespace flumen::run
