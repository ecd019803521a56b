// One thread that writes staged copies in order, while the steps go on.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "comm/world.hpp"

namespace flumen::io {

/// It may be collective on the communicator that it is given.
using WriteJob = std::function<void(const comm::Communicator&)>;

/// Without MPI_THREAD_MULTIPLE it writes in line. A failed job is thrown by the next call. On several ranks the others
/// may be stuck inside the same job, so a failure calls `last_words` and aborts them all.
class BackgroundWriter {
public:
    BackgroundWriter(const comm::World& world, std::function<void(const std::string&)> last_words);
    ~BackgroundWriter();

    /// Waits for room first, so that at most two staged copies exist.
    void submit(const std::function<WriteJob()>& stage);
    void drain();
    void throw_if_failed();

private:
    void work();
    void wait_until_at_most(std::size_t jobs);

    comm::Communicator ranks_;
    std::function<void(const std::string&)> last_words_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<WriteJob> jobs_;  // the first is being written
    std::exception_ptr failure_;
    bool closing_ = false;
    std::thread thread_;
};

}  // namespace flumen::io
