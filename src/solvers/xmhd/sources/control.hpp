// The table [control]: a loop voltage that holds the plasma's current.
#pragma once

#include "config/section.hpp"
#include "io/checkpoint.hpp"

namespace flumen::xmhd {

class CurrentControl {
public:
    static std::vector<config::Key> keys();

    explicit CurrentControl(const config::Section& table);

    /// What is added to the loop voltage.
    double voltage() const { return voltage_; }
    /// Takes the current after a step, or with `dt` = 0 before the first.
    void observe(double current, double dt);

    void save(io::CheckpointWriter& checkpoint) const;
    void load(const io::CheckpointReader& checkpoint);

private:
    double target_;
    double proportional_;
    double integral_;
    double derivative_;
    double shortfall_ = 0;
    double sum_ = 0;
    double voltage_ = 0;
};

}  // namespace flumen::xmhd
