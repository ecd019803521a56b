#include "exec/launch_plans.hpp"

#include <omp.h>

#include <algorithm>

#include "exec/device.hpp"
#include "exec/tuned.hpp"

namespace flumen::exec::detail {

int threads_for_loop(const char* name, std::int64_t size, std::int64_t least_shared) {
    if constexpr (on_gpu) return tuned(name, "threads", size, {128, 64, 32});
    const int all = omp_get_max_threads();
    if (all == 1 || size == 1) return 1;
    // Options are tried by their place, so launches that gain threads are not timed among those that lose them.
    return size >= least_shared ? tuned(name, "threads", size, {all, 1}) : tuned(name, "threads", size, {1, 1, all});
}

TilePlan plan_tiles(const char* name, int tiles, std::size_t scratch_bytes) {
    if constexpr (on_gpu) {
        const bool has_choice = scratch_bytes > 0 && scratch_bytes <= most_shared_bytes;
        return {0, 0, has_choice ? tuned(name, "scratch in global memory", tiles, {0, 1}) : scratch_bytes > 0};
    }
    const int threads = threads_for_loop(name, tiles, 2);
    if (threads == 1) return {1, 0, 0};
    return {threads, tuned(name, "tiles at a time", tiles, {std::clamp(tiles / 256, 1, 16), 0}), 0};
}

void deal_in_runs_of(int run_length) {
    omp_set_schedule(run_length > 0 ? omp_sched_dynamic : omp_sched_static, run_length);
}

}  // namespace flumen::exec::detail
