// How the loops of for_each.hpp are given to threads. No choice here changes the order of any arithmetic.
#pragma once

#include <cstddef>
#include <cstdint>

namespace flumen::exec::detail {

/// The threads of a loop over `size` items: a block's on the GPU. The CPU takes all from `least_shared` items on.
int threads_for_loop(const char* name, std::int64_t size, std::int64_t least_shared);

/// How a launch of tiles is laid out.
struct TilePlan {
    int threads;     // on the CPU
    int run_length;  // the tiles that such a thread takes at a time; 0 for an even share, the same in each launch
    int is_pooled;   // on the GPU: whether the scratch lies in global memory
};
TilePlan plan_tiles(const char* name, int tiles, std::size_t scratch_bytes);
inline constexpr int most_shared_bytes = 64 << 10;

/// For the next OpenMP loop with `schedule(runtime)`.
void deal_in_runs_of(int run_length);

}  // namespace flumen::exec::detail
