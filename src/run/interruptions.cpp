#include "run/interruptions.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <limits>
#include <utility>

#include "config/text.hpp"
#include "exec/host.hpp"

namespace flumen::run {
namespace {

constexpr double slow_disk_bytes_per_second = 2e8;

std::atomic<int> last_signal = 0;
double job_start = 0;

double deadline_of(std::optional<double> wall_limit) {
    const char* slurm_end = std::getenv("SLURM_JOB_END_TIME");
    const auto end = config::to_number(slurm_end != nullptr ? slurm_end : "");
    double limit = wall_limit.value_or(std::numeric_limits<double>::infinity());
    if (end) limit = std::min(limit, *end - static_cast<double>(std::time(nullptr)) + exec::wall_clock() - job_start);
    return job_start + limit - std::clamp(0.05 * limit, 0.0, 60.0);
}

}  // namespace

void catch_stop_signals() {
    job_start = exec::wall_clock();
    for (const int number : {SIGTERM, SIGINT, SIGUSR1}) std::signal(number, [](int caught) { last_signal = caught; });
    // A closed terminal pipe or a file size limit must not kill the job unheard.
    for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
}

Interruptions::Interruptions(io::fs::path stop_file, std::optional<double> wall_limit, double checkpoint_period,
                             double checkpoint_bytes)
    : stop_file_(std::move(stop_file)),
      deadline_(deadline_of(wall_limit)),
      checkpoint_period_(checkpoint_period),
      checkpoint_seconds_(checkpoint_bytes / slow_disk_bytes_per_second),
      last_checkpoint_(exec::wall_clock()),
      last_poll_(last_checkpoint_) {}

Interruptions::Request Interruptions::poll(const comm::Communicator& ranks) {
    const double now = exec::wall_clock();
    longest_step_ = std::max(longest_step_, now - std::exchange(last_poll_, now));
    const bool out_of_time = now + 2 * (checkpoint_seconds_ + longest_step_) > deadline_;
    bool stop_file = false;
    if (ranks.is_root() && now >= next_look_for_file_) {
        next_look_for_file_ = now + 0.2;
        std::error_code ignored;
        stop_file = io::fs::exists(stop_file_, ignored);
        if (stop_file) io::fs::remove(stop_file_, ignored);
    }

    std::array<double, 4> anywhere{static_cast<double>(last_signal), static_cast<double>(stop_file),
                                   static_cast<double>(out_of_time),
                                   static_cast<double>(now - last_checkpoint_ >= checkpoint_period_)};
    ranks.max_each(anywhere);
    const auto [signal, file, limit, period] = anywhere;
    if (signal != 0) return {signal == SIGTERM ? "SIGTERM" : (signal == SIGINT ? "SIGINT" : "SIGUSR1")};
    if (file != 0) return {"the STOP file"};
    if (limit != 0) return {"the wall limit"};
    return {nullptr, period != 0};
}

void Interruptions::checkpoint_took(double seconds) {
    checkpoint_seconds_ = seconds;
    last_poll_ = last_checkpoint_ = exec::wall_clock();
}

}  // namespace flumen::run
