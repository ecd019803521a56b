// Messages between buffers on the device: handed straight to MPI if it reads device memory, else staged on the host.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "comm/communicator.hpp"
#include "exec/array.hpp"

namespace flumen::comm {

/// A run of items in a buffer, and the rank that it goes to or comes from.
struct Message {
    int rank;
    std::ptrdiff_t first;
    int count;
};

class Exchange {
public:
    explicit Exchange(const Communicator& ranks) : ranks_(ranks) {}

    /// Waits for the kernels that fill the outbox, and starts the messages; kernels launched after it overlap with
    /// them. The received messages must follow each other in the inbox. A rank may send to itself.
    void start(const void* outbox, std::span<const Message> sends, void* inbox, std::span<const Message> receives,
               std::size_t item_bytes);
    void finish();

    template <class T>
    void run(const T* outbox, std::span<const Message> sends, T* inbox, std::span<const Message> receives) {
        start(outbox, sends, inbox, receives, sizeof(T));
        finish();
    }

    /// Collective. Replaces each of the values on the device with its sum over the ranks.
    void sum_each(double* values, int count);

private:
    Communicator ranks_;
    exec::Staging host_outbox_;
    exec::Staging host_inbox_;
    std::vector<MPI_Request> requests_;
    std::byte* staged_target_ = nullptr;
    std::size_t staged_bytes_ = 0;
};

}  // namespace flumen::comm
