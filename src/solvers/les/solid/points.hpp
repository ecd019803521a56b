// The points in and beside the solids, on the centres or on the faces of a slab.
#pragma once

#include "solvers/les/solid/shape.hpp"

namespace flumen::les {

/// One value of an interpolation. They are worked out once, and a face along the grid needs only one or two.
struct Tap {
    int k, site;
    double weight;
};

/// In the fluid, or on the surface. The taps of u, v and w, at `band_cells` from the surface, follow each other.
struct BandPoint {
    int k, site;
    Vec<int, 4> taps;
    Real3 normal;  // out of the solid
};

/// In the solid. Its taps extrapolate along the normal.
struct SkinPoint {
    int k, site;
    int first_tap, end_tap;
};

struct InnerPoint {
    int k, site;
    int left, right, front, back;
};

struct SolidPoints {
    exec::Array<Tap> taps;
    exec::Array<BandPoint> band;
    exec::Array<SkinPoint> skin;
    /// All the solid's points, in four groups: the black squares beyond the skin and those in it, and then the white.
    exec::Array<InnerPoint> inside;
    exec::Array<int> starts;  // of those, by group and then by the slab's plane, and their end
    Vec<int, 5> group_starts{};
    int planes = 0;
};

/// Fills `distances` too: for the centres and then for the faces. Returns the number of solid centres in the slab.
std::int64_t find_points(const Shape& shape, const Flow& flow, const std::array<Field, 2>& distances,
                         std::array<SolidPoints, 2>& points);

}  // namespace flumen::les
