// The points in and beside the solids, on the centres or on the faces of a slab.
#pragma once

#include "solvers/les/solid/shape.hpp"

namespace flumen::les {

/// The thickness of the bands on either side of a surface, in cells.
inline constexpr double band_cells = 1.1;

struct GridPoint {
    int k;
    std::int16_t i, j;
};

struct SurfacePoint {
    GridPoint at;
    double distance;  // in cells
    Real3 normal;     // out of the solid
};

struct SolidPoints {
    exec::Array<SurfacePoint> band;  // in the fluid, or on the surface
    exec::Array<SurfacePoint> skin;  // in the solid
    /// All the solid's points, as the black and the white squares of each plane. Those beyond the skin come first.
    std::array<exec::Array<GridPoint>, 2> inside;
    std::array<int, 2> deep{};
};

/// Fills `distances` too: for the centres and then for the faces. Returns the number of solid centres in the slab.
std::int64_t find_points(const Shape& shape, const Flow& flow, const std::array<Field, 2>& distances,
                         std::array<SolidPoints, 2>& points);

}  // namespace flumen::les
