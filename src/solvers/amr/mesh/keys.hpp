// The [mesh] table of a case.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "config/section.hpp"
#include "solvers/amr/mesh/geometry.hpp"

namespace flumen::amr {

std::vector<config::Key> mesh_keys();
Geometry read_geometry(const config::Section& mesh);

/// The names of the boundaries at the lower and the upper end of each axis.
std::vector<std::array<std::string, 2>> read_boundary_names(const config::Section& mesh, int dimensions);

/// A list with one number an axis.
Real3 read_point(const config::Section& section, const std::string& key, int dimensions);
/// Likewise, within the domain.
Real3 read_point_inside(const config::Section& section, const std::string& key, const Geometry& geometry);
std::string format_point(const Real3& point, int dimensions);

}  // namespace flumen::amr
