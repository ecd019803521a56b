#include "exec/side_download.hpp"

#ifdef FLUMEN_CUDA
#include <cuda_runtime.h>

#include <algorithm>

#include "exec/array.hpp"
#endif

namespace flumen::exec {

#ifdef FLUMEN_CUDA

const void* download_aside(const void* device, std::size_t bytes) {
    const auto check = [](cudaError_t status) {
        if (status != cudaSuccess) throw RunError("the GPU failed in a download: {}", cudaGetErrorString(status));
    };
    cudaPointerAttributes place{};
    check(cudaPointerGetAttributes(&place, device));
    check(cudaSetDevice(place.device));
    thread_local cudaStream_t stream = nullptr;
    if (stream == nullptr) check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    thread_local Staging pinned;
    std::byte* host = pinned.reserve(bytes);

    // The few bytes that a step downloads wait for the piece that is under way.
    constexpr std::size_t piece = 4 << 20;
    for (std::size_t at = 0; at < bytes; at += piece) {
        check(cudaMemcpyAsync(host + at, static_cast<const std::byte*>(device) + at, std::min(piece, bytes - at),
                              cudaMemcpyDeviceToHost, stream));
        check(cudaStreamSynchronize(stream));
    }
    return host;
}

#else

const void* download_aside(const void* device, std::size_t /*bytes*/) { return device; }

#endif

}  // namespace flumen::exec
