// Short ways to declare the commonest kinds of key, for solvers that have many.
#pragma once

#include "config/schema.hpp"

namespace flumen::config::make {

inline constexpr Range not_negative{.least = 0};

inline Key flag(const char* path, const char* help, const char* fallback) {
    return {.path = path, .type = Type::flag, .help = help, .fallback = fallback};
}

inline Key number(const char* path, const char* help, const char* fallback, const char* unit, Range range) {
    return {.path = path, .help = help, .fallback = fallback, .unit = unit, .range = range};
}

}  // namespace flumen::config::make
