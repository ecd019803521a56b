#pragma once

#include <mutex>

namespace flumen::io {

/// HDF5 need not be safe for threads. The background writer holds this during a job, and so must a read within a step.
inline std::mutex& library_lock() {
    static std::mutex lock;
    return lock;
}

}  // namespace flumen::io
