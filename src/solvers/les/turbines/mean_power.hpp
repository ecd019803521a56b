// Each turbine's mean power, with a standard error from the scatter of batches of steps. The batches double in length
// as the run grows, so there are always 16 to 32 of them, and they outgrow the time over which the power is correlated.
#pragma once

#include <optional>

#include "exec/array.hpp"
#include "io/checkpoint.hpp"

namespace flumen::les {

class MeanPower {
public:
    struct Result {
        double mean;
        std::optional<double> standard_error;  // none from fewer than two batches
    };

    void start(int turbines);
    /// `powers` are on the device.
    void add(const double* powers, double dt);
    /// Empty before the first step.
    std::vector<Result> results() const;

    void save(io::CheckpointWriter& checkpoint, bool is_root) const;
    void load(const io::CheckpointReader& checkpoint);

private:
    static constexpr int batches = 32;

    int turbines_ = 0;
    std::int64_t steps_ = 0;
    std::int64_t batch_steps_ = 1;
    exec::Array<double> sums_;  // by batch: each turbine's energy, then the time
};

}  // namespace flumen::les
