// Meshes from Gmsh, which is run as a program, or whose files are read.
#pragma once

#include <functional>
#include <string>

#include "solvers/xmhd/mesh/contour.hpp"

namespace flumen::xmhd {

/// The text of a mesh file with triangles of the given size. `walls` are that of the plasma and, if there are any,
/// those round the conductor and the vacuum. Throws an InputError if Gmsh is absent or fails.
std::string run_gmsh(const std::vector<Contour>& walls, const std::function<double(Xz)>& size);

/// Reads the triangles of an ASCII file of format 2.2 or 4.1, in its x-y plane. The physical surfaces "conductor" and
/// "vacuum" are those zones. Without `walls`, each is the spline through its vertices. Errors name the line.
Mesh read_gmsh(const std::string& text, const std::string& file_name, const std::vector<Contour>& walls = {});

}  // namespace flumen::xmhd
