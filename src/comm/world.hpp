// Starts and ends MPI, and places this rank on its cores and its GPU.
#pragma once

#include <optional>

#include "comm/communicator.hpp"

namespace flumen::comm {

class World {
public:
    World();
    ~World();
    World(const World&) = delete;
    World& operator=(const World&) = delete;

    const Communicator& ranks() const { return ranks_; }
    /// The same ranks, for the thread that writes files.
    const Communicator& writers() const { return writers_; }
    bool allows_writer_thread() const { return allows_writer_thread_; }

    /// Takes this rank's GPU, if the build uses one.
    void select_device() const;

    /// To be called by a rank that has failed. True if all others do so within seconds.
    /// If not, they may be waiting for this one, and the job must end with `abort`.
    bool all_failed();
    [[noreturn]] static void abort(int status);

private:
    static Communicator start(bool& allows_writer_thread);
    void share_cores() const;

    bool allows_writer_thread_ = false;
    Communicator ranks_;
    Communicator writers_;
    Communicator failures_;
    Communicator node_;
    std::optional<bool> all_failed_;
};

/// Collective.
int node_count(const Communicator& ranks);

int thread_count();
void set_thread_count(int threads);

/// Whether MPI may be handed pointers into the device's memory.
bool mpi_reads_device_memory();

}  // namespace flumen::comm
