// The whole mesh, as flights see it. Every rank has all of it.
#pragma once

#include "solvers/edge/mesh/grid.hpp"

namespace flumen::edge {

/// A cell is where r R + z Z < offset for each side. In a torus each side is a cone.
struct alignas(32) FlightSide {
    double r;
    double z;
    double offset;
    int beyond;  // a cell, or -1 less the number of a surface
};

struct FlightCell {
    Vec<FlightSide, side::count> sides;
    Vec<double, 3> field;  // b, along R, the third axis and Z
    double volume;
    Vec<Point, side::count> corners;
    Vec<Point, side::count> shifts;  // on leaving a periodic slab
};

/// A boundary face. All but the wall are mirrors.
struct Surface {
    int cell;
    int side;
    bool is_wall;
    Point from;
    Point to;
    double albedo = 1;
    double reflection = 0;
    double reflected_energy = 0;
};

class FlightGeometry {
public:
    FlightGeometry(const Mesh& mesh, const FaceRules& rules);

    exec::Array<FlightCell> cells;
    exec::Array<Surface> surfaces;  // in the order of the ranks' boundary faces
};

}  // namespace flumen::edge
