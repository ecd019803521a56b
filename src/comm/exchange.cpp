#include "comm/exchange.hpp"

#include <algorithm>
#include <utility>

#include "comm/world.hpp"

namespace flumen::comm {
namespace {

/// The first item of any message, and the number from there to the last.
std::pair<std::ptrdiff_t, std::size_t> span_of(std::span<const Message> messages) {
    if (messages.empty()) return {0, 0};
    std::ptrdiff_t first = messages.front().first;
    std::ptrdiff_t end = first;
    for (const auto& message : messages) {
        first = std::min(first, message.first);
        end = std::max(end, message.first + message.count);
    }
    return {first, end - first};
}

}  // namespace

void Exchange::start(const void* outbox, std::span<const Message> sends, void* inbox, std::span<const Message> receives,
                     std::size_t item_bytes) {
    if (sends.empty() && receives.empty()) return;
    const auto [first_sent, sent] = span_of(sends);
    const auto [first_received, received] = span_of(receives);
    const std::byte* out = static_cast<const std::byte*>(outbox) + first_sent * item_bytes;
    std::byte* in = static_cast<std::byte*>(inbox) + first_received * item_bytes;
    if (!mpi_reads_device_memory()) {
        exec::download(host_outbox_.reserve(sent * item_bytes), out, sent * item_bytes);
        out = host_outbox_.data();
        staged_bytes_ = received * item_bytes;
        staged_target_ = std::exchange(in, host_inbox_.reserve(staged_bytes_));
    }
    exec::synchronize();

    MPI_Datatype item = MPI_DATATYPE_NULL;  // counting items, not bytes, lets a message pass 2 GB
    MPI_Type_contiguous(static_cast<int>(item_bytes), MPI_BYTE, &item);
    MPI_Type_commit(&item);
    for (const auto& message : receives)
        MPI_Irecv(in + (message.first - first_received) * item_bytes, message.count, item, message.rank, 0,
                  ranks_.handle(), &requests_.emplace_back());
    for (const auto& message : sends)
        MPI_Isend(out + (message.first - first_sent) * item_bytes, message.count, item, message.rank, 0,
                  ranks_.handle(), &requests_.emplace_back());
    MPI_Type_free(&item);
}

void Exchange::finish() {
    if (requests_.empty()) return;
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
    if (!mpi_reads_device_memory()) exec::upload(staged_target_, host_inbox_.data(), staged_bytes_);
}

void Exchange::sum_each(double* values, int count) {
    if (ranks_.size() == 1 || count == 0) return;
    // Through the host always: Open MPI reduces there too, and not every MPI takes a device pointer for it.
    const std::size_t bytes = sizeof(double) * count;
    exec::download(host_inbox_.reserve(bytes), values, bytes);
    MPI_Allreduce(MPI_IN_PLACE, host_inbox_.data(), count, MPI_DOUBLE, MPI_SUM, ranks_.handle());
    exec::upload(values, host_inbox_.data(), bytes);
}

}  // namespace flumen::comm
