// Meshes from Gmsh, which is run as a program.
#pragma once

#include <functional>
#include <string>

#include "solvers/xmhd/mesh/msh_file.hpp"

namespace flumen::xmhd {

/// The text of a mesh file with triangles of the given size. `walls` are that of the plasma and, if there are any,
/// those round the conductor and the vacuum. Throws an InputError if Gmsh is absent or fails.
std::string run_gmsh(const std::vector<Contour>& walls, const std::function<double(Xz)>& size);

}  // namespace flumen::xmhd
