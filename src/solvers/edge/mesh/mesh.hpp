// The mesh of one poloidal plane, on the host: quadrilaterals in the plasma, and a table of their neighbours.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "linalg/planes/pattern.hpp"
#include "tokamak/polygon.hpp"

namespace flumen::edge {

using tokamak::Point;

/// A cell's sides. Across the surfaces the flux rises; along them the direction is a quarter turn anticlockwise of
/// that.
namespace side {
enum : int { inner, outer, behind, ahead, count };
/// The corners at its ends, so that the rising direction lies to the right of the way from the first to the second.
inline constexpr int ends[count][2] = {{0, 3}, {1, 2}, {1, 0}, {2, 3}};
FLUMEN_INLINE constexpr int opposite(int side) { return side ^ 1; }
FLUMEN_INLINE constexpr double outward(int side) { return side % 2 == 1 ? 1 : -1; }
}  // namespace side

/// What stands in the table in place of a neighbour.
namespace beyond {
enum : int { wall = -1, core = -2, closed = -3, nothing = -4 };
}

struct Corner {
    Point at;
    int node = 0;
    double psi = 0;             // its rise along an edge is the magnetic flux through it, per unit of the third axis
    double field = 0;           // T
    double toroidal_field = 0;  // along the third axis
};

struct Cell {
    std::array<Corner, 4> corners;  // anticlockwise, from the inner one behind
    std::array<int, side::count> neighbours{beyond::wall, beyond::wall, beyond::wall, beyond::wall};
    linalg::Place place{};
    Point centre;          // on its flux surface
    Point poloidal_field;  // over the whole field
    double level = 0;
    double level_width = 0;
    bool is_closed = false;

    const Corner& end(int side, int which) const { return corners[side::ends[side][which]]; }
    Point middle(int side) const { return 0.5 * (end(side, 0).at + end(side, 1).at); }
    Point mean() const { return 0.5 * (middle(side::inner) + middle(side::outer)); }
    double area() const { return cross(corners[2].at - corners[0].at, corners[3].at - corners[1].at) / 2; }
    /// The distance in level from the last closed surface: positive on closed surfaces, and negative on all others.
    double inside() const { return (is_closed ? 1 : -1) * std::abs(level - 1); }
};

struct Mesh {
    /// A flux surface where it crosses the outer midplane.
    struct MidplanePoint {
        int cell;
        double distance;  // from the last closed surface
    };

    std::vector<Cell> cells;          // surface by surface, each in order along the field's projection
    std::vector<int> surface_starts;  // and then the count of the cells
    int planes = 1;
    double first_plane = 0;  // where the third axis begins
    double plane_step = 0;   // an angle or a length
    bool is_torus = false;
    int wedges = 1;                // copies that make up the whole
    int field_side = side::ahead;  // through which the field leaves a cell in the plane, or -1 for none
    Point slab_curvature;          // curl(b / B), which a slab's uniform field lacks
    double sheath_length = 0;      // of the field lines of a slab that closes its currents in sheaths, or 0
    std::optional<tokamak::Polygon> wall;
    std::vector<MidplanePoint> midplane;

    int size() const { return static_cast<int>(cells.size()); }
    int surfaces() const { return static_cast<int>(surface_starts.size()) - 1; }
    /// The distance between planes.
    double depth(Point at) const { return is_torus ? at.r * plane_step : plane_step; }
    double third_coordinate(double plane) const { return first_plane + (plane + 0.5) * plane_step; }
    double volume(const Cell& cell) const;
    /// From a cell's mean point to its neighbour's, or to its own image in the side.
    Point offset(const Cell& cell, int side) const;
    /// -1 for a point outside the mesh.
    int cell_at(Point point) const;
    int nearest_cell(Point point) const;

    /// Drops the cells that are not `kept`, turns sides that faced them into wall, and sorts the rest into surfaces.
    void keep(const std::vector<bool>& kept);
    /// Each rank's first cell, and then the total. Ranks take whole surfaces. If there are more ranks, teams share the
    /// longest, down to pieces of `least_piece` cells, and any left over take none.
    std::vector<int> partition(int ranks) const;
    static constexpr int least_piece = 8;
};

}  // namespace flumen::edge
