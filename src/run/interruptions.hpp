// Signals, the STOP file and the clocks. All ranks act on them at the same step.
#pragma once

#include <optional>
#include <string>

#include "comm/communicator.hpp"
#include "io/files.hpp"

namespace flumen::run {

/// From now on SIGTERM, SIGINT and SIGUSR1 ask for a stop. The wall limit counts from this call.
void catch_stop_signals();

class Interruptions {
public:
    struct Request {
        const char* stop = nullptr;  // the reason
        bool checkpoint = false;
    };

    /// `checkpoint_bytes` gives the first guess of how long a checkpoint takes.
    Interruptions(io::fs::path stop_file, std::optional<double> wall_limit, double checkpoint_period,
                  double checkpoint_bytes);

    /// Collective; call once a step.
    Request poll(const comm::Communicator& ranks);
    void checkpoint_took(double seconds);

private:
    io::fs::path stop_file_;
    double deadline_;
    double checkpoint_period_;
    double checkpoint_seconds_;
    double last_checkpoint_;
    double last_poll_;
    double longest_step_ = 0;
    double next_look_for_file_ = 0;
};

}  // namespace flumen::run
