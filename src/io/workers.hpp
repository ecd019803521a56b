// The pool that converts and compresses for the writing thread. It is not OpenMP's: a second team would make that
// library take the cores for oversubscribed, and slow every barrier of the solver.
#pragma once

#include <cstddef>
#include <functional>

namespace flumen::io {

void set_worker_count(int count);

/// Calls `work(first, end)` for the pieces of 0 to `count`, in no order. Throws what one of them throws.
void in_parallel(std::size_t count, std::size_t piece, const std::function<void(std::size_t, std::size_t)>& work);

}  // namespace flumen::io
