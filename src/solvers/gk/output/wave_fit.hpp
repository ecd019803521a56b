// The frequency and growth rate of a complex signal.
#pragma once

#include <complex>
#include <optional>
#include <vector>

namespace flumen::gk {

struct Sample {
    double time;
    std::complex<double> value;
};

struct Wave {
    double frequency;  // positive for a standing wave
    double growth_rate;
    std::complex<double> steady;
    double misfit;  // relative, in the mean square
};

/// The least-squares fit of exp(growth t) [a exp(-i frequency t) + b exp(i frequency t)], and if wanted of a constant.
/// None if there are fewer than eight samples, or no signal.
std::optional<Wave> fit_wave(const std::vector<Sample>& samples, bool with_steady_part);

}  // namespace flumen::gk
