// What the shape of a linear mode says of it. A shape is a whole vector of a harmonic space, on the host.
#pragma once

#include "solvers/xmhd/assembly/space.hpp"

namespace flumen::xmhd {

/// The jumps of the second derivatives between triangles, times the triangles' heights, over the first derivatives:
/// both root mean squares, for the potentials of the poloidal flow. Artefacts of the mesh have about 10.
double roughness(const Space& space, const std::vector<double>& shape);

/// The share of a mode that has so many periods along a periodic x, in either direction.
double share_along_x(const Space& space, const std::vector<double>& shape, int periods);

}  // namespace flumen::xmhd
