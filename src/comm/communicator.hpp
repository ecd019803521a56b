// A group of ranks, and the collective operations on host values.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace flumen::comm {

/// Does not own its MPI communicator. Every call but `rank`, `size` and `is_root` is collective.
class Communicator {
public:
    explicit Communicator(MPI_Comm handle);

    MPI_Comm handle() const { return handle_; }
    int rank() const { return rank_; }
    int size() const { return size_; }
    bool is_root() const { return rank_ == 0; }

    void barrier() const;
    double max(double value) const;
    bool any(bool value) const { return max(value ? 1 : 0) > 0; }
    std::int64_t sum(std::int64_t value) const;
    /// Over the ranks below this one.
    std::int64_t sum_before(std::int64_t value) const;
    void sum_each(std::span<std::int64_t> values) const;
    void max_each(std::span<double> values) const;

    std::string broadcast(std::string text, int from = 0) const;

    /// Every rank's value, on every rank.
    template <class T>
    std::vector<T> all_gather(const T& value) const {
        std::vector<T> all(static_cast<std::size_t>(size_));
        MPI_Allgather(&value, sizeof(T), MPI_BYTE, all.data(), sizeof(T), MPI_BYTE, handle_);
        return all;
    }

    /// Every rank's text, joined in rank order, on the root.
    std::string join_on_root(const std::string& text) const;

    /// Sends `outgoing[r]` to rank r, and returns what arrived, in rank order.
    std::vector<double> all_to_all(const std::vector<std::vector<double>>& outgoing) const;

    /// Runs `work` on each rank. If it throws on any, all ranks throw the error of the lowest.
    void together(const std::function<void()>& work) const;
    /// Runs `work` on the root. If it throws, all ranks do.
    void on_root(const std::function<void()>& work) const;

private:
    MPI_Comm handle_;
    int rank_ = 0;
    int size_ = 1;
};

}  // namespace flumen::comm
