// A solver and its clock. It writes no files.
#pragma once

#include <memory>
#include <optional>

#include "run/solver.hpp"

namespace flumen::run {

class Simulation {
public:
    explicit Simulation(config::Case& settings);

    /// Throws an InputError if the case has changed a key that the stored state depends on.
    void require_resumable(const io::CheckpointReader& checkpoint) const;

    /// All three are collective. A mesh that does not fit is bad input.
    void start(const comm::Communicator& ranks);
    void resume(const comm::Communicator& ranks, const io::CheckpointReader& checkpoint);
    /// The time goes on; the steps count from zero.
    void start_from(const comm::Communicator& ranks, const io::CheckpointReader& checkpoint);

    void step();
    bool has_ended_at(std::int64_t step, double time) const { return step >= last_step_ || time >= end_time_; }
    bool has_ended() const { return has_ended_at(clock_.step, clock_.time); }
    /// From 0 to 1; none if only the wall limit ends the run.
    std::optional<double> progress() const;

    void save(io::CheckpointWriter& checkpoint);

    Solver& solver() const { return *solver_; }
    const Clock& clock() const { return clock_; }
    /// Of this job.
    double cell_updates() const { return cell_updates_; }
    double stepping_seconds() const { return stepping_seconds_; }
    double updates_per_second() const { return stepping_seconds_ > 0 ? cell_updates_ / stepping_seconds_ : 0; }

    /// Throws an InputError if a rank's share would not fit in `available` bytes.
    void require_room(int ranks, double available) const;

private:
    void begin(const comm::Communicator& ranks, const std::function<void()>& set_state);
    void require_same_solver(const io::CheckpointReader& checkpoint) const;

    config::Case& settings_;
    std::unique_ptr<Solver> solver_;
    double end_time_;
    std::int64_t last_step_;
    double max_dt_;
    Clock clock_;
    double start_time_ = 0;
    double longest_dt_ = 0;
    double cell_updates_ = 0;
    double stepping_seconds_ = 0;
};

}  // namespace flumen::run
