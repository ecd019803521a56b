#include "comm/world.hpp"

#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "exec/array.hpp"
#include "exec/host.hpp"

#if defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

namespace flumen::comm {
namespace {

Communicator duplicate(const Communicator& original) {
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(original.handle(), &copy);
    return Communicator(copy);
}

Communicator same_node(const Communicator& all) {
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(all.handle(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    return Communicator(node);
}

bool mpi_is_gpu_aware() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
    return MPIX_Query_cuda_support() == 1;
#else
    return false;
#endif
}

}  // namespace

Communicator World::start(bool& allows_writer_thread) {
    int level = MPI_THREAD_SINGLE;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
    allows_writer_thread = level == MPI_THREAD_MULTIPLE;
    return Communicator(MPI_COMM_WORLD);
}

World::World()
    : ranks_(start(allows_writer_thread_)),
      writers_(duplicate(ranks_)),
      failures_(duplicate(ranks_)),
      node_(same_node(ranks_)) {
    share_cores();
}

World::~World() { MPI_Finalize(); }

/// Ranks whose affinity masks overlap divide those cores among them.
void World::share_cores() const {
    cpu_set_t mine;
    CPU_ZERO(&mine);
    sched_getaffinity(0, sizeof mine, &mine);
    auto masks = node_.all_gather(mine);
    if (std::getenv("OMP_NUM_THREADS") != nullptr || node_.size() == 1) return;
    int sharing = 0;
    for (auto& mask : masks) {
        CPU_AND(&mask, &mask, &mine);
        sharing += static_cast<int>(CPU_COUNT(&mask) > 0);
    }
    set_thread_count(std::max(1, omp_get_num_procs() / std::max(1, sharing)));
}

void World::select_device() const {
    std::size_t device = 0;
    ranks_.together([&] { device = exec::select_device(node_.rank()); });
    exec::set_device_sharers(static_cast<int>(std::ranges::count(node_.all_gather(device), device)));
}

bool World::all_failed() {
    if (all_failed_) return *all_failed_;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(failures_.handle(), &request);
    const double deadline = exec::wall_clock() + 5;
    int done = 0;
    for (; done == 0 && exec::wall_clock() < deadline; std::this_thread::sleep_for(std::chrono::milliseconds(1)))
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return all_failed_.emplace(done != 0);
}

void World::abort(int status) {
    MPI_Abort(MPI_COMM_WORLD, status);
    std::_Exit(status);
}

int node_count(const Communicator& ranks) {
    const Communicator node = same_node(ranks);
    MPI_Comm handle = node.handle();
    MPI_Comm_free(&handle);
    return static_cast<int>(ranks.sum(node.is_root() ? 1 : 0));
}

int thread_count() { return omp_get_max_threads(); }
void set_thread_count(int threads) { omp_set_num_threads(threads); }

bool mpi_reads_device_memory() {
    static const bool answer = [] {
        if (!exec::on_gpu) return true;
        const char* choice = std::getenv("FLUMEN_GPU_AWARE_MPI");
        // Ranks that share a GPU take turns on it, and MPI's many small copies each wait for a turn.
        return choice != nullptr ? std::string_view(choice) == "1" : mpi_is_gpu_aware() && exec::device_sharers() == 1;
    }();
    return answer;
}

}  // namespace flumen::comm
