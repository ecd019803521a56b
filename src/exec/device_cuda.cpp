#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <string_view>

#include "config/error.hpp"
#include "exec/counters.hpp"
#include "exec/device.hpp"

namespace flumen::exec {
namespace {

int selected = 0;
std::size_t usable = 0;
std::size_t most_used = 0;

void check(cudaError_t status, const char* doing) {
    if (status != cudaSuccess) throw RunError("the GPU failed in {}: {}", doing, cudaGetErrorString(status));
}

/// Also notes the peak.
std::size_t free_memory() {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "a memory query");
    most_used = std::max(most_used, total - free);
    return free;
}

cudaDeviceProp properties() {
    cudaDeviceProp found{};
    check(cudaGetDeviceProperties(&found, selected), "a query");
    return found;
}

cudaEvent_t event_of(void* handle) { return static_cast<cudaEvent_t>(handle); }

}  // namespace

std::size_t select_device(int rank_on_node) {
    int count = 0;
    if (const auto status = cudaGetDeviceCount(&count); status != cudaSuccess)
        throw RunError("this is a CUDA build, and there is no GPU to use: {}", cudaGetErrorString(status));
    selected = rank_on_node % count;
    check(cudaSetDevice(selected), "start-up");
    usable = free_memory() / 50 * 49;
    const cudaUUID_t uuid = properties().uuid;
    return std::hash<std::string_view>()({uuid.bytes, sizeof uuid.bytes});
}

std::string device_name() { return fmt::format("GPU {} {}", selected, properties().name); }
std::size_t device_memory() { return usable; }

std::size_t peak_memory() {
    free_memory();
    return most_used;
}

void* allocate(std::size_t bytes) {
    ++counters().allocations;
    void* memory = nullptr;
    const auto status = cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation) {
        cudaGetLastError();
        return nullptr;
    }
    check(status, "an allocation");
    if (bytes > (std::size_t{1} << 24)) free_memory();
    return memory;
}

void release(void* memory) { cudaFree(memory); }

void* allocate_staging(std::size_t bytes) {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, bytes), "an allocation of pinned memory");
    return memory;
}

void release_staging(void* memory) { cudaFreeHost(memory); }

void copy(void* to, const void* from, std::size_t bytes) {
    if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice), "a copy");
}

void fill_bytes(void* to, int byte, std::size_t bytes) {
    if (bytes > 0) check(cudaMemsetAsync(to, byte, bytes), "a fill");
}

void upload(void* device, const void* host, std::size_t bytes) {
    count_wait(bytes);
    if (bytes > 0) check(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice), "an upload");
}

void download(void* host, const void* device, std::size_t bytes) {
    count_wait(bytes);
    if (bytes > 0)
        check(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost), "a kernel (FLUMEN_SYNC=1 finds which)");
}

void synchronize() {
    count_wait();
    check(cudaStreamSynchronize(nullptr), "a kernel (FLUMEN_SYNC=1 finds which)");
}

void open_launch(const char* name) { nvtxRangePushA(name); }

void close_launch(const char* name, bool wait) {
    nvtxRangePop();
    check(cudaGetLastError(), name);
    if (wait) check(cudaDeviceSynchronize(), name);
}

Timestamp::Timestamp() {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event), "a timer");
    event_ = event;
}

Timestamp::~Timestamp() { cudaEventDestroy(event_of(event_)); }
void Timestamp::record() { check(cudaEventRecord(event_of(event_)), "a timer"); }

double Timestamp::seconds_since(const Timestamp& earlier) const {
    float milliseconds = 0;
    check(cudaEventSynchronize(event_of(event_)), "a timer");
    check(cudaEventElapsedTime(&milliseconds, event_of(earlier.event_), event_of(event_)), "a timer");
    return 1e-3 * milliseconds;
}

}  // namespace flumen::exec
