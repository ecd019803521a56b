// The means over time: when they are sampled, with what weight, and what a resumed run does with them.
#pragma once

#include "solvers/les/output/profiles.hpp"
#include "solvers/les/output/volume_means.hpp"

namespace flumen::les {

class Averages {
public:
    Averages(config::Case& settings, Flow& flow, const Turbines& turbines);
    static std::vector<config::Key> keys();

    /// A step counts if its middle does.
    bool counts(const Step& step) const {
        return step.time - step.dt / 2 >= start_ && step.number >= first_step_ && step.number <= last_step_;
    }
    /// After a step. A sample stands for the time since the one before.
    void sample(const Step& step);

    /// The time that the samples stand for.
    double duration() const { return duration_; }
    std::vector<Quantity> quantities() const { return volume_ ? volume_->quantities() : std::vector<Quantity>{}; }
    /// Collective.
    void add_tables(const comm::Communicator& ranks, std::map<std::string, std::string>& tables) const;

    void save(std::map<std::string, double>& numbers) const;
    /// After the fields are loaded. Returns false if the averages begin anew.
    bool load(const io::CheckpointReader& checkpoint);

private:
    config::Section table_;
    double start_;
    std::int64_t first_step_, last_step_, interval_;
    Profiles profiles_;
    std::optional<VolumeMeans> volume_;
    double duration_ = 0;
    double unsampled_ = 0;
};

}  // namespace flumen::les
