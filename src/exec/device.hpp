// The back end, chosen at build time. device_cpu.cpp and device_cuda.cpp each implement this file.
#pragma once

#include <cstddef>
#include <string>

namespace flumen::exec {

#ifdef FLUMEN_CUDA
inline constexpr bool on_gpu = true;
#else
inline constexpr bool on_gpu = false;
#endif

/// Takes a GPU by the rank on the node; call it before any launch. Ranks of a node that get the same number share
/// a device. A batch system may show each rank only its own GPU, so counting them would not tell.
std::size_t select_device(int rank_on_node);
std::string device_name();
/// The bytes that all its ranks together may hold.
std::size_t device_memory();
/// The most that the device has held: on a GPU the whole card, on a CPU this process.
std::size_t peak_memory();

/// Null if there is no room.
void* allocate(std::size_t bytes);
void release(void* memory);
/// Host memory that the device copies quickly.
void* allocate_staging(std::size_t bytes);
void release_staging(void* memory);

// These two return at once, and run in order with the launches.
void copy(void* to, const void* from, std::size_t bytes);
void fill_bytes(void* to, int byte, std::size_t bytes);
// These wait for the launches before them.
void upload(void* device, const void* host, std::size_t bytes);
void download(void* host, const void* device, std::size_t bytes);
void synchronize();

/// Names what is launched in between, for profilers. Closing it throws if the launch failed.
void open_launch(const char* name);
void close_launch(const char* name, bool wait);

/// A moment in the stream of launches.
class Timestamp {
public:
    Timestamp();
    ~Timestamp();
    Timestamp(const Timestamp&) = delete;
    Timestamp& operator=(const Timestamp&) = delete;

    void record();
    /// Waits until the device has reached this moment.
    double seconds_since(const Timestamp& earlier) const;

private:
    [[maybe_unused]] void* event_ = nullptr;
    [[maybe_unused]] double seconds_ = 0;
};

}  // namespace flumen::exec
