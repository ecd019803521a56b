#include "comm/communicator.hpp"

#include <numeric>

#include "config/error.hpp"

namespace flumen::comm {
namespace {

/// Where each part starts, and then the total.
std::vector<int> starts_of(const std::vector<int>& counts) {
    std::vector<int> starts(counts.size() + 1);
    std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
    return starts;
}

}  // namespace

Communicator::Communicator(MPI_Comm handle) : handle_(handle) {
    MPI_Comm_rank(handle_, &rank_);
    MPI_Comm_size(handle_, &size_);
}

void Communicator::barrier() const { MPI_Barrier(handle_); }

double Communicator::max(double value) const {
    max_each({&value, 1});
    return value;
}

std::int64_t Communicator::sum(std::int64_t value) const {
    sum_each({&value, 1});
    return value;
}

std::int64_t Communicator::sum_before(std::int64_t value) const {
    std::int64_t through = value;
    if (size_ > 1) MPI_Scan(&value, &through, 1, MPI_INT64_T, MPI_SUM, handle_);
    return through - value;
}

void Communicator::sum_each(std::span<std::int64_t> values) const {
    if (size_ > 1)
        MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T, MPI_SUM, handle_);
}

void Communicator::max_each(std::span<double> values) const {
    if (size_ > 1)
        MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_MAX, handle_);
}

std::string Communicator::broadcast(std::string text, int from) const {
    int length = static_cast<int>(text.size());
    MPI_Bcast(&length, 1, MPI_INT, from, handle_);
    text.resize(static_cast<std::size_t>(length));
    MPI_Bcast(text.data(), length, MPI_CHAR, from, handle_);
    return text;
}

std::string Communicator::join_on_root(const std::string& text) const {
    const int length = static_cast<int>(text.size());
    const auto lengths = all_gather(length);
    const auto starts = starts_of(lengths);
    std::string joined(is_root() ? static_cast<std::size_t>(starts.back()) : 0, '\0');
    MPI_Gatherv(text.data(), length, MPI_CHAR, joined.data(), lengths.data(), starts.data(), MPI_CHAR, 0, handle_);
    return joined;
}

std::vector<double> Communicator::all_to_all(const std::vector<std::vector<double>>& outgoing) const {
    std::vector<int> send_counts;
    std::vector<double> sent;
    for (const auto& part : outgoing) {
        send_counts.push_back(static_cast<int>(part.size()));
        sent.insert(sent.end(), part.begin(), part.end());
    }
    std::vector<int> receive_counts(send_counts.size());
    MPI_Alltoall(send_counts.data(), 1, MPI_INT, receive_counts.data(), 1, MPI_INT, handle_);
    const auto receive_starts = starts_of(receive_counts);
    std::vector<double> received(static_cast<std::size_t>(receive_starts.back()));
    MPI_Alltoallv(sent.data(), send_counts.data(), starts_of(send_counts).data(), MPI_DOUBLE, received.data(),
                  receive_counts.data(), receive_starts.data(), MPI_DOUBLE, handle_);
    return received;
}

void Communicator::together(const std::function<void()>& work) const {
    std::string report;  // the status as one character, then the message
    try {
        work();
    } catch (const Error& error) {
        report = static_cast<char>(error.status()) + std::string(error.what());
    } catch (const std::exception& error) {
        report = static_cast<char>(failed) + std::string(error.what());
    }
    const int lowest = size_ - static_cast<int>(max(report.empty() ? 0 : size_ - rank_));
    if (lowest == size_) return;
    report = broadcast(report, lowest);
    throw Error(static_cast<ExitStatus>(report[0]), report.substr(1));
}

void Communicator::on_root(const std::function<void()>& work) const {
    together([&] {
        if (is_root()) work();
    });
}

}  // namespace flumen::comm
