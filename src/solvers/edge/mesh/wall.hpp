// The staircase of faces that stands for the wall, mapped to the real contour.
#pragma once

#include "solvers/edge/mesh/mesh.hpp"

namespace flumen::edge {

/// b . A of a cell's side, along its rising direction.
double parallel_area(const Mesh& mesh, const Cell& cell, int side);
double side_area(const Mesh& mesh, const Cell& cell, int side);
/// The integral of b / B along a toroidal edge, towards the viewer of the plane. In a torus, phi points away.
double circulation_at(const Mesh& mesh, const Corner& corner);
bool is_sheath(const Mesh& mesh, const Cell& cell, int side);

/// The stretch of the real wall that gets what leaves through one face.
struct WallPatch {
    WallPatch(const Mesh& mesh, const Cell& cell, int side);

    Point at;
    double arc = 0;  // of its middle, along the contour
    double length = 0;
    double area = 0;  // in one plane
    double exposed_area =
        0;  // its share of the wall as atoms see it: the patches of all faces overlap, but these do not
};

}  // namespace flumen::edge
