// Eigenvalues of the linearised equations, by Arnoldi's method on the shifted inverse.
#pragma once

#include <optional>

#include "solvers/xmhd/solve/dynamics.hpp"

namespace flumen::xmhd {

struct Mode {
    Complex rate;  // it goes as exp(rate t)
    Vector shape;  // a whole vector, with unit energy, and its largest value real and positive
};

/// The mode whose rate is nearest to `target`.
Mode mode_near(Linearised& dynamics, Complex target);

/// The mode that grows fastest, if any does faster than `slowest`. Shifts on the real axis, falling from `highest`
/// and moved by `frequency` along the imaginary one, each bring out the growth within a decade or so of themselves.
std::optional<Mode> fastest_mode(Linearised& dynamics, double highest, double slowest, double frequency);

}  // namespace flumen::xmhd
