#pragma once

#include <cstddef>

namespace flumen::exec {

/// A download for a thread that launches nothing: it neither waits for launches nor holds them up. So the data must
/// be complete, and stay as it is. Returns it in host memory that lasts until this thread's next call.
const void* download_aside(const void* device, std::size_t bytes);

}  // namespace flumen::exec
