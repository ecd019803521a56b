// Saves one launch with all that it reads, and runs it again alone.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "exec/launch.hpp"

namespace flumen::exec {

/// The next launch of this name is saved to `file`.
void arm_capture(const std::string& name, const std::filesystem::path& file);
/// Whether the launch is still awaited, and if so, the other names that were launched meanwhile.
bool capture_is_pending();
std::vector<std::string> names_seen_while_armed();

/// Runs and saves the launch if it is the awaited one.
bool run_if_captured(const char* name, const LaunchType& type, const void* launch);

struct Replay {
    std::string name;
    std::size_t arrays = 0;
    std::size_t bytes = 0;
    bool same_bits = false;  // as the captured launch left in its arrays
    std::vector<double> seconds;
};

/// Each run starts from the saved arrays.
Replay replay(const std::filesystem::path& file, int runs);

}  // namespace flumen::exec
