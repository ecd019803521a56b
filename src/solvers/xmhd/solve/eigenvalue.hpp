// Eigenvalues of the linearised equations, by Arnoldi's method on the shifted inverse.
#pragma once

#include <optional>

#include "solvers/xmhd/solve/dynamics.hpp"

namespace flumen::xmhd {

struct Mode {
    Complex rate;  // it goes as exp(rate t)
    Vector shape;  // a whole vector, with unit energy, and its largest value real and positive
};

struct Search {
    double highest = 0;  // growth rates
    double slowest = 0;
    std::array<double, 2> frequencies{};  // the least and the greatest round which it looks
    std::optional<int> periods_x;         // of the modes that count
};

/// The mode whose rate is nearest to `target`.
Mode mode_near(Linearised& dynamics, Complex target, std::optional<int> periods_x);

/// The mode that grows fastest, if any does faster than `slowest`. Shifts that fall from `highest`, in rows across the
/// frequencies, each bring out the growth within a decade or so of themselves.
std::optional<Mode> fastest_mode(Linearised& dynamics, const Search& search);

/// The least and greatest k·v of an equilibrium, where k is known: along φ, and along x with `periods_x`. Nothing if
/// the plasma flows along another direction.
std::optional<std::array<double, 2>> doppler_shifts(const Space& space, const std::vector<double>& equilibrium,
                                                    std::optional<int> periods_x);

}  // namespace flumen::xmhd
