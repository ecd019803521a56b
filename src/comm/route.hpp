// A plan for sending items on the device to other ranks, and answers back: one message a neighbour.
#pragma once

#include <cstddef>
#include <vector>

#include "comm/communicator.hpp"
#include "comm/exchange.hpp"
#include "exec/array.hpp"

namespace flumen::comm {

class Route {
public:
    explicit Route(const Communicator& ranks) : ranks_(ranks), exchange_(ranks) {}

    /// Collective. `destinations` holds the rank that each item goes to, which may be this one.
    void plan(const exec::Array<int>& destinations);

    /// The indices of the items that stay here, and of those that leave, each in their first order by rank.
    const int* kept_items() const { return order_.data(); }
    const int* sent_items() const { return order_.data() + kept_; }
    int kept() const { return kept_; }
    int sent() const { return sent_; }
    int received() const { return received_; }
    /// Items arrive in the order of their senders' ranks.
    int received_from_lower_ranks() const { return received_from_lower_; }

    enum class Way : bool { out, back };

    /// The buffer to pack: `width` values for each sent item or, on the way back, for each received one.
    template <class T>
    T* outbox(Way way, int width = 1) {
        return reinterpret_cast<T*>(prepare(way, sizeof(T) * static_cast<std::size_t>(width)));
    }
    /// Waits for the packing, and starts the messages. Kernels launched after it overlap with them.
    void start();
    /// Waits for the messages, and returns what arrived.
    template <class T>
    const T* finish() {
        return reinterpret_cast<const T*>(wait());
    }

private:
    std::byte* prepare(Way way, std::size_t item_bytes);
    const std::byte* wait();

    Communicator ranks_;
    exec::Array<int> keys_;
    exec::Array<int> order_;
    std::vector<Message> sends_;
    std::vector<Message> receives_;
    int kept_ = 0;
    int sent_ = 0;
    int received_ = 0;
    int received_from_lower_ = 0;

    Way way_ = Way::out;
    std::size_t item_bytes_ = 0;
    exec::Array<std::byte> outbox_;
    exec::Array<std::byte> inbox_;
    Exchange exchange_;
};

}  // namespace flumen::comm
