// The length of the next step, from the peaks that the last kernels left on the device.
#pragma once

#include "solvers/les/flow.hpp"

namespace flumen::les {

class TimeStep {
public:
    TimeStep(config::Case& settings, const Flow& flow);
    static std::vector<config::Key> keys();

    /// Collective. The one read from the device in a step. Throws a RunError if the flow has blown up.
    void read_peaks(const comm::Communicator& ranks);
    double peak(Peak which) const { return peaks_[which]; }

    /// `forcing_rate` is the fastest at which forces change a flow at rest. Infinite if nothing moves or is forced.
    double choose(double forcing_rate, double damping_rate) const;
    bool is_fixed() const { return fixed_ > 0; }
    /// With a fixed step, that of LESGO's default.
    double nominal_cfl() const { return is_fixed() ? 0.05 : cfl_; }
    double cfl_of(double dt) const { return dt * std::sqrt(peaks_[advection_rate_squared]); }
    /// Collective. Says at which height the flow varies most.
    std::string place(const comm::Communicator& ranks) const;

private:
    double diffusion_rate(double eddy_viscosity) const;

    const Flow& flow_;
    double fixed_ = 0;
    double cfl_ = 0;
    std::array<double, peak_count> peaks_{};
};

}  // namespace flumen::les
