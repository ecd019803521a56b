#include "io/workers.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace flumen::io {
namespace {

std::size_t worker_count = 1;

}  // namespace

void set_worker_count(int count) { worker_count = static_cast<std::size_t>(std::max(1, count)); }

void in_parallel(std::size_t count, std::size_t piece, const std::function<void(std::size_t, std::size_t)>& work) {
    std::atomic<std::size_t> next = 0;
    const auto take_pieces = [&] {
        for (std::size_t first = next.fetch_add(piece); first < count; first = next.fetch_add(piece))
            work(first, std::min(first + piece, count));
    };
    std::vector<std::future<void>> helpers;
    for (std::size_t n = 1; n < worker_count && n * piece < count; ++n)
        helpers.push_back(std::async(std::launch::async, take_pieces));
    take_pieces();
    for (auto& helper : helpers) helper.get();
}

}  // namespace flumen::io
