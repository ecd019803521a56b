// One job of a run: from a start or a checkpoint to the end or a stop.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "comm/world.hpp"
#include "config/case.hpp"
#include "config/error.hpp"
#include "io/files.hpp"

namespace flumen::run {

struct JobRequest {
    enum class IfRunExists : std::uint8_t { refuse, replace, resume };

    config::CaseSource source;
    io::fs::path folder;
    IfRunExists if_run_exists = IfRunExists::refuse;
    std::optional<std::int64_t> step{};  // to resume from, if not the newest
    std::string from{};                  // DIR[@STEP] of another run, or a checkpoint
    std::string capture{};               // LAUNCH[@STEP]
};

/// Collective. Returns `finished` or `stopped`, or throws.
ExitStatus run_job(comm::World& world, const JobRequest& request);

}  // namespace flumen::run
