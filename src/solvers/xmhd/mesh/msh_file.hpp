// Gmsh's mesh files.
#pragma once

#include <array>
#include <string>

#include "solvers/xmhd/mesh/contour.hpp"

namespace flumen::xmhd {

/// Of the physical surfaces, by Vertex::Zone.
inline constexpr std::array zone_names{"plasma", "conductor", "vacuum"};

/// Reads the triangles of an ASCII file of format 2.2 or 4.1, in its x-y plane. The physical surfaces "conductor" and
/// "vacuum" are those zones. Without `walls`, each is the spline through its vertices. Errors name the line.
Mesh read_gmsh(const std::string& text, const std::string& file_name, const std::vector<Contour>& walls = {});

}  // namespace flumen::xmhd
