// Meshes from Gmsh, which is run as a program, or whose files are read.
#pragma once

#include <functional>
#include <string>

#include "solvers/xmhd/mesh/contour.hpp"

namespace flumen::xmhd {

/// The text of a mesh file that fills the wall with triangles of the given size. Throws an InputError if Gmsh is
/// absent or fails.
std::string run_gmsh(const Contour& wall, const std::function<double(Xz)>& size);

/// Reads the triangles of an ASCII file of format 2.2 or 4.1, in its x-y plane. Without `wall`, the wall is the spline
/// through the outermost vertices. Errors name the line.
Mesh read_gmsh(const std::string& text, const std::string& file_name, const Contour* wall = nullptr);

}  // namespace flumen::xmhd
