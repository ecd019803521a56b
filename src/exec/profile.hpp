// Times each launch as a phase of its own, as FLUMEN_PROFILE=1 does for a whole run.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace flumen::exec {

void start_profile();
/// How often each launch ran since the start.
std::map<std::string, std::int64_t> stop_profile();

}  // namespace flumen::exec
