#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "config/text.hpp"
#include "exec/counters.hpp"
#include "exec/device.hpp"
#include "exec/host.hpp"

namespace flumen::exec {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page = 2 << 20;

/// Calls `work(offset, bytes)` on pieces of a range, on all threads if it is long.
template <class Work>
void in_pieces(std::size_t bytes, Work work) {
    constexpr std::size_t piece = 1 << 18;
#pragma omp parallel for schedule(static) if (bytes > 2 * piece)
    for (std::size_t offset = 0; offset < bytes; offset += piece) work(offset, std::min(piece, bytes - offset));
}

}  // namespace

std::size_t select_device(int /*rank_on_node*/) { return 0; }
std::string device_name() { return config::trimmed("CPU " + processor_name()); }
std::size_t peak_memory() { return host_peak_memory(); }

std::size_t device_memory() {
    static const std::size_t usable = host_memory() / 10 * 9;
    return usable;
}

void* allocate(std::size_t bytes) {
    ++counters().allocations;
    const std::size_t alignment = bytes >= 2 * huge_page ? huge_page : cache_line;
    bytes = (bytes + alignment - 1) / alignment * alignment;
    void* memory = std::aligned_alloc(alignment, bytes);
    if (memory != nullptr && alignment == huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

void release(void* memory) { std::free(memory); }
void* allocate_staging(std::size_t bytes) { return allocate(bytes); }
void release_staging(void* memory) { release(memory); }

void copy(void* to, const void* from, std::size_t bytes) {
    in_pieces(bytes, [=](std::size_t offset, std::size_t count) {
        std::memcpy(static_cast<char*>(to) + offset, static_cast<const char*>(from) + offset, count);
    });
}

void fill_bytes(void* to, int byte, std::size_t bytes) {
    in_pieces(bytes, [=](std::size_t offset, std::size_t count) {
        std::memset(static_cast<char*>(to) + offset, byte, count);
    });
}

void upload(void* device, const void* host, std::size_t bytes) {
    count_wait(bytes);
    copy(device, host, bytes);
}
void download(void* host, const void* device, std::size_t bytes) {
    count_wait(bytes);
    copy(host, device, bytes);
}
void synchronize() { count_wait(); }
void open_launch(const char* /*name*/) {}
void close_launch(const char* /*name*/, bool /*wait*/) {}

Timestamp::Timestamp() = default;
Timestamp::~Timestamp() = default;
void Timestamp::record() { seconds_ = wall_clock(); }
double Timestamp::seconds_since(const Timestamp& earlier) const { return seconds_ - earlier.seconds_; }

}  // namespace flumen::exec
