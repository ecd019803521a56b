// Items dealt to ranks in runs whose lengths differ by one at most.
#pragma once

#include <cstdint>

#include "config/portable.hpp"

namespace flumen::comm {

struct Shares {
    int items = 0;
    int ranks = 1;

    FLUMEN_INLINE int first(int rank) const { return static_cast<int>(std::int64_t{items} * rank / ranks); }
    FLUMEN_INLINE int count(int rank) const { return first(rank + 1) - first(rank); }
    FLUMEN_INLINE int owner(int item) const { return static_cast<int>((std::int64_t{item + 1} * ranks - 1) / items); }
};

}  // namespace flumen::comm
