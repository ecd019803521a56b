// Cuts the triangles on which a solution is least smooth.
#pragma once

#include <vector>

#include "solvers/xmhd/element/bell.hpp"

namespace flumen::xmhd {

struct Roughness {
    /// By triangle: the squared jumps across its sides of the second derivative across them, times the squared height
    /// and the area. Each side counts half.
    std::vector<double> jumps;
    double slopes = 0;  // the integral of the squared gradient, in the same measure

    /// Of these fields together.
    explicit Roughness(const std::vector<HostField>& fields);
};

/// Bisects the `share` of the triangles with the largest `errors` twice, on their longest sides, and as many others
/// as keep the mesh conforming (Rivara 1984). New vertices of a wall lie on its curve.
Mesh refined(const Mesh& mesh, const std::vector<double>& errors, double share);

}  // namespace flumen::xmhd
