// Toroidal fields that depend on phi.
#pragma once

#include <functional>

#include "solvers/gk/mesh/geometry.hpp"

namespace flumen::gk {

struct ToroidalField {
    /// Along R, Z and phi. NaN where it is not known.
    std::function<Real3(Point at, double phi)> at;
    int periods = 1;
    Point middle;  // a guess of the axis
};

ToroidalField read_dommaschk_field(config::Case& settings);
ToroidalField read_gridded_field(config::Case& settings);

}  // namespace flumen::gk
