// The tables [linear] and [solves], and this solver's keys in [time].
#pragma once

#include <optional>

#include "config/case.hpp"
#include "solvers/xmhd/solve/stepper.hpp"

namespace flumen::xmhd {

struct Options {
    static std::vector<config::Key> keys();
    explicit Options(config::Case& settings);

    std::optional<int> harmonic;  // of a linear run
    bool finds_eigenvalue = false;
    bool finds_response = false;
    std::optional<Complex> near;
    double highest = 0;
    double slowest = 0;
    std::optional<double> frequency;
    std::optional<int> periods_x;
    double most_roughness = 0;

    bool takes_steps = true;
    double dt = 1;
    std::optional<double> tolerance;  // for an adaptive step
    Scheme scheme;
    Preconditioners preconditioners;
};

}  // namespace flumen::xmhd
