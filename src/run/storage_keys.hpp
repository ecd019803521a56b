// The keys of an [[output]] that say how its numbers are stored.
#pragma once

#include <vector>

#include "config/section.hpp"
#include "io/compression.hpp"

namespace flumen::run {

std::vector<config::Key> storage_keys();
io::Storage read_storage(const config::Section& output);

}  // namespace flumen::run
