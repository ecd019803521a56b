// The table [equilibrium] of the solvers that take a G-EQDSK file's field as it is.
#pragma once

#include <vector>

#include "config/section.hpp"
#include "tokamak/equilibrium.hpp"

namespace flumen::tokamak {

std::vector<config::Key> equilibrium_keys();
/// Refuses a wall that cuts the core.
Equilibrium read_equilibrium(const config::Section& keys);

/// The first point of the outer midplane at which `is_beyond` holds.
template <class Test>
Point along_midplane(const Equilibrium& equilibrium, const Test& is_beyond) {
    Point point = equilibrium.axis();
    for (Point step{equilibrium.wall().perimeter() / 200, 0}; step.r > 1e-12; step.r /= 2)
        while (equilibrium.grid().covers(point + step) && !is_beyond(point + step)) point = point + step;
    return point;
}

}  // namespace flumen::tokamak
