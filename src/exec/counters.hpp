// What this rank has asked of the device that a step should not, for tests and for finding out why one is slow.
#pragma once

#include <cstddef>

namespace flumen::exec {

struct Counters {
    std::size_t allocations = 0;
    std::size_t waits = 0;         // of the host for the device
    std::size_t copied_bytes = 0;  // between the two
};

inline Counters& counters() {
    static Counters only;
    return only;
}

inline void count_wait(std::size_t copied_bytes = 0) {
    ++counters().waits;
    counters().copied_bytes += copied_bytes;
}

}  // namespace flumen::exec
