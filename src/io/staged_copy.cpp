#include "io/staged_copy.hpp"

#include <algorithm>

#include "exec/array.hpp"
#include "exec/side_download.hpp"
#include "io/workers.hpp"

namespace flumen::io {
namespace {

/// Two copies may wait at a time, and the solver's arrays must still have room to grow.
bool has_room_for(std::size_t bytes) {
    std::size_t held = 0;
    for (const auto& [start, size] : exec::registered_arrays()) held += size;
    return 2 * bytes + 3 * held <= exec::memory_budget();
}

}  // namespace

StagedCopy::StagedCopy(std::size_t count) : count_(count) {
    const std::size_t bytes = count * sizeof(double);
    if (exec::on_gpu && count > 0 && has_room_for(bytes)) on_device_.reset(exec::allocate(bytes));
}

void StagedCopy::take(std::size_t first, const double* on_device, std::size_t count) {
    if (!on_device_)
        return exec::download(on_host_.room_for<double>(count_) + first, on_device, count * sizeof(double));
    exec::copy(static_cast<double*>(on_device_.get()) + first, on_device, count * sizeof(double));
    exec::synchronize();
}

const double* StagedCopy::fetch() {
    if (!on_device_) return on_host_.room_for<double>(count_);
    // To pin all of it would stall the GPU for longer than the copy takes.
    constexpr std::size_t slab = 1 << 21;
    thread_local Scratch scratch;
    auto* values = scratch.room_for<double>(count_);
    for (std::size_t start = 0; start < count_; start += slab) {
        const std::size_t count = std::min(slab, count_ - start);
        const auto* fetched = static_cast<const double*>(
            exec::download_aside(static_cast<const double*>(on_device_.get()) + start, count * sizeof(double)));
        in_parallel(count, slab / 8, [&](std::size_t first, std::size_t end) {
            std::copy(fetched + first, fetched + end, values + start + first);
        });
    }
    on_device_.reset();
    return values;
}

}  // namespace flumen::io
