#include "solvers/xmhd/sources/control.hpp"

#include "config/key_makers.hpp"

namespace flumen::xmhd {

std::vector<config::Key> CurrentControl::keys() {
    using config::make::not_negative;
    using config::make::number;
    return {number("control.current", "In a nonlinear run, the plasma's current that the loop voltage is to hold.", "",
                   "B0 L0/mu0", {}),
            number("control.proportional", "physics.loop_voltage gains this times the shortfall of the current.", "0",
                   "", not_negative),
            number("control.integral", "And this times its integral over time.", "0", "", not_negative),
            number("control.derivative", "And this times its rate of change.", "0", "", not_negative)};
}

CurrentControl::CurrentControl(const config::Section& table)
    : target_(table.number("current")),
      proportional_(table.number("proportional")),
      integral_(table.number("integral")),
      derivative_(table.number("derivative")) {
    if (proportional_ == 0 && integral_ == 0) table.refuse("current", "needs control.proportional or control.integral");
}

void CurrentControl::observe(double current, double dt) {
    const double shortfall = target_ - current;
    sum_ += dt * (shortfall + shortfall_) / 2;
    voltage_ =
        proportional_ * shortfall + integral_ * sum_ + (dt > 0 ? derivative_ * (shortfall - shortfall_) / dt : 0);
    shortfall_ = shortfall;
}

void CurrentControl::save(io::CheckpointWriter& checkpoint) const {
    checkpoint.manifest().numbers.insert(
        {{"control.shortfall", shortfall_}, {"control.sum", sum_}, {"control.voltage", voltage_}});
}

void CurrentControl::load(const io::CheckpointReader& checkpoint) {
    if (!checkpoint.manifest().numbers.contains("control.sum")) return;
    shortfall_ = checkpoint.number("control.shortfall");
    sum_ = checkpoint.number("control.sum");
    voltage_ = checkpoint.number("control.voltage");
}

}  // namespace flumen::xmhd
