// Filters in x and y, of width ratio × √(dx dy).
#pragma once

#include "solvers/les/flow.hpp"

namespace flumen::les {

struct TestFilter {
    Multiplier multiplier;
    Band band;  // beyond it, nothing passes
};

TestFilter add_test_filter(config::Case& settings, Flow& flow, int ratio);

}  // namespace flumen::les
