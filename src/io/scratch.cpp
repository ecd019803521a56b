#include "io/scratch.hpp"

#include <sys/mman.h>

#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::io {

void Scratch::grow(std::size_t bytes) {
    constexpr std::size_t huge_page = 2 << 20;
    const std::size_t alignment = bytes >= 2 * huge_page ? huge_page : alignof(std::max_align_t);
    const std::size_t wanted = ((memory_ ? bytes + bytes / 2 : bytes) + alignment - 1) / alignment * alignment;
    memory_.reset();
    memory_.reset(std::aligned_alloc(alignment, wanted));
    capacity_ = memory_ ? wanted : 0;
    if (!memory_)
        throw RunError("the host has no memory left for a snapshot's {}",
                       config::format_bytes(static_cast<double>(bytes)));
    if (alignment == huge_page) madvise(memory_.get(), wanted, MADV_HUGEPAGE);
}

}  // namespace flumen::io
