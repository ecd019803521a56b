// The keys that mean the same in every solver.
#pragma once

#include <string>

#include "config/schema.hpp"

namespace flumen::run {

/// A solver's own keys and the common ones. Throws an InputError for an unknown solver.
config::Schema schema_of(const std::string& solver);

}  // namespace flumen::run
