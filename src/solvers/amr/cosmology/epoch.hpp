// The run's clock and units. With cosmology the clock shows the scale factor, and the equations advance in τ.
#pragma once

#include <optional>

#include "solvers/amr/hydro/model.hpp"

namespace flumen::amr {

struct Step {
    double from;  // on the run's clock, as the next
    double to;
    double time;  // of the equations, as the next
    double dt;
};

class Epoch {
public:
    Epoch(config::Case& settings, const GasModel& model);

    double start() const { return start_; }
    /// The time of the equations.
    double time_at(double clock) const { return cosmology_ ? cosmology_->elapsed(start_, clock) : clock; }
    Step step(double clock, double advance) const;
    /// How far the clock may advance for a step of at most `dt`.
    double advance_for(double clock, double dt) const;
    /// The factor by which space grows in half of a step.
    double half_expansion(const Step& step) const;
    Scales scales(double clock) const { return cosmology_ ? cosmology_->scales(clock) : scales_; }

    static std::vector<config::Key> keys();

private:
    std::optional<Expansion> cosmology_;
    double start_ = 0;
    double most_expansion_ = 0;
    Scales scales_;
};

}  // namespace flumen::amr
