// The keys that say how many ranks write a file of global arrays, and in which format.
#pragma once

#include <string>
#include <vector>

#include "config/section.hpp"
#include "io/checkpoint.hpp"

namespace flumen::run {

std::vector<config::Key> bp5_keys(const std::string& table);
io::CheckpointLayout bp5_layout(const config::Section& keys);
/// From the table [checkpoint].
io::CheckpointLayout checkpoint_layout(const config::Section& keys);

}  // namespace flumen::run
