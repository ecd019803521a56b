#include "exec/array.hpp"

#include <algorithm>
#include <cstdlib>

#include "config/text.hpp"

namespace flumen::exec {
namespace {

std::size_t bytes_held = 0;
int sharers = 1;

std::map<std::byte*, std::size_t>& registry() {
    // Never destroyed: static arrays may be released after any other static.
    static auto* arrays = new std::map<std::byte*, std::size_t>;
    return *arrays;
}

}  // namespace

void set_device_sharers(int ranks) { sharers = ranks; }
int device_sharers() { return sharers; }

std::size_t memory_budget() {
    const std::size_t share = device_memory() / static_cast<std::size_t>(sharers);
    const char* limit = std::getenv("FLUMEN_MEMORY_GB");
    if (limit == nullptr) return share;
    const double gigabytes = config::to_number(limit).value_or(0);
    if (!(gigabytes > 0)) throw InputError("FLUMEN_MEMORY_GB must be a number above 0, not \"{}\"", limit);
    return static_cast<std::size_t>(std::min(1e9 * gigabytes, static_cast<double>(share)));
}

void require_memory(double bytes) {
    const auto budget = static_cast<double>(memory_budget());
    if (bytes > budget)
        throw OutOfMemory("{} of memory are needed on one rank, which has {}", config::format_bytes(bytes),
                          config::format_bytes(budget));
}

const std::map<std::byte*, std::size_t>& registered_arrays() { return registry(); }

void* detail::allocate_registered(std::size_t bytes) {
    require_memory(static_cast<double>(bytes_held + bytes));
    void* memory = allocate(bytes);
    if (memory == nullptr)
        throw OutOfMemory("the device has no memory left for {} more",
                          config::format_bytes(static_cast<double>(bytes)));
    registry()[static_cast<std::byte*>(memory)] = bytes;
    bytes_held += bytes;
    return memory;
}

void detail::ReleaseRegistered::operator()(void* memory) const {
    bytes_held -= registry().extract(static_cast<std::byte*>(memory)).mapped();
    release(memory);
}

}  // namespace flumen::exec
