// The mean and the moments of each field, over the planes and over time, summed on the device.
#pragma once

#include <map>

#include "solvers/edge/output/shown.hpp"

namespace flumen::edge {

class Averages {
public:
    static constexpr int moments = 3;

    Averages(const config::Section& keys, std::vector<ShownField> fields, const Grid& grid);
    /// After the step from `time`.
    void add(const Stage& stage, double time, double dt);
    /// By name, for this rank's cells: "<field>_mean", "_deviation" and "_skewness".
    std::map<std::string, std::vector<double>> results() const;

    void save(io::CheckpointWriter& checkpoint) const;
    /// They begin anew unless their start has passed.
    void resume(const io::CheckpointReader& checkpoint);

private:
    config::Section keys_;
    double start_;
    std::vector<ShownField> fields_;
    const Grid& grid_;
    exec::Array<double> sums_;  // by cell, field and power
    double duration_ = 0;
};

}  // namespace flumen::edge
