// The meshes that need no other program: rectangles, and rings round a centre.
#pragma once

#include <functional>

#include "solvers/xmhd/mesh/contour.hpp"

namespace flumen::xmhd {

/// The ends of `cells` intervals from `lower` to `upper`, whose widths go as `spacing`. Throws an InputError if that
/// is not positive.
std::vector<double> graded(double lower, double upper, int cells, const std::function<double(double)>& spacing);

Mesh rectangle_mesh(const std::vector<double>& x, const std::vector<double>& z, std::array<bool, 2> periodic);

/// Where a ring of a radius from 0 to 1 crosses the line from the centre to a point of the wall.
using RingShape = std::function<Xz(double radius, Xz wall)>;

/// `radii` run from 0 to 1. The outer rings have `sectors` vertices, and those near the centre fewer.
/// `layers` are the rings in the conductor and in the vacuum, if there are any.
Mesh ring_mesh(const Contour& wall, const RingShape& shape, const std::vector<double>& radii, int sectors,
               const std::optional<Surroundings>& around = {}, std::array<int, 2> layers = {});
/// The vertices on each ring of the plasma, from the one in the centre.
std::vector<int> ring_counts(const std::vector<double>& radii, int sectors);

}  // namespace flumen::xmhd
