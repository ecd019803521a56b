#include "comm/route.hpp"

#include "exec/algorithms.hpp"
#include "exec/for_each.hpp"

namespace flumen::comm {

void Route::plan(const exec::Array<int>& destinations) {
    keys_.resize(destinations.size());
    int* key = keys_.data();
    const int* destination = destinations.data();
    const int me = ranks_.rank();
    exec::for_each("route.keys", destinations.count(),
                   [=] FLUMEN_DEVICE(int i) { key[i] = destination[i] == me ? 0 : destination[i] + 1; });
    std::vector<int> starts;
    exec::group_by_key(keys_, ranks_.size() + 1, order_, starts);
    kept_ = starts[1];
    sent_ = destinations.count() - kept_;

    std::vector<int> to(static_cast<std::size_t>(ranks_.size()));
    std::vector<int> from(to.size());
    for (int rank = 0; rank < ranks_.size(); ++rank) to[rank] = starts[rank + 2] - starts[rank + 1];
    MPI_Alltoall(to.data(), 1, MPI_INT, from.data(), 1, MPI_INT, ranks_.handle());

    sends_.clear();
    receives_.clear();
    received_ = 0;
    for (int rank = 0; rank < ranks_.size(); ++rank) {
        if (rank == me) received_from_lower_ = received_;
        if (to[rank] > 0) sends_.push_back({rank, starts[rank + 1] - kept_, to[rank]});
        if (from[rank] > 0) receives_.push_back({rank, received_, from[rank]});
        received_ += from[rank];
    }
}

std::byte* Route::prepare(Way way, std::size_t item_bytes) {
    way_ = way;
    item_bytes_ = item_bytes;
    outbox_.resize(item_bytes * static_cast<std::size_t>(way == Way::out ? sent_ : received_));
    inbox_.resize(item_bytes * static_cast<std::size_t>(way == Way::out ? received_ : sent_));
    return outbox_.data();
}

void Route::start() {
    const bool out = way_ == Way::out;
    exchange_.start(outbox_.data(), out ? sends_ : receives_, inbox_.data(), out ? receives_ : sends_, item_bytes_);
}

const std::byte* Route::wait() {
    exchange_.finish();
    return inbox_.data();
}

}  // namespace flumen::comm
