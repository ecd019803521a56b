// A rank's planes as kernels see them.
#pragma once

#include "solvers/gk/mesh/point.hpp"

namespace flumen::gk {

/// One point of one of the rank's planes.
struct Spot {
    int plane;
    int point;
    int index;  // in arrays of [plane][point]
    int table;  // in the mesh's own arrays, where planes that are alike share their entries
};

/// Some points of each plane.
struct PointList {
    const int* points;  // [table plane][stride]
    const int* counts;
    int most;
};

struct MeshView {
    int planes;
    int stride;  // the points of the largest plane
    int tables;  // 1 if planes differ, else 0
    double first_z;
    int first_plane;
    double plane_step;
    Vec<double, 2> spacing;
    double cell_volume;

    const int* kinds;
    const Place* places;
    const Metric* metrics;
    const int* depths;
    const Outlets* outlets;
    const Int4* rows;
    const Landings* landings;
    const LandingRows* landing_rows;
    PointList active;
    PointList all;

    FLUMEN_INLINE int size() const { return planes * stride; }
    FLUMEN_INLINE Spot spot(int plane, int point) const {
        return {plane, point, plane * stride + point, tables * plane * stride + point};
    }
    FLUMEN_INLINE int count(const PointList& list, int plane) const { return list.counts[tables * plane]; }
    FLUMEN_INLINE Spot spot(const PointList& list, int plane, int n) const {
        return spot(plane, list.points[tables * plane * stride + n]);
    }
    FLUMEN_INLINE Spot neighbour(const Spot& at, int face) const {
        return spot(at.plane, face < side::below ? at.point + 2 * face - 1 : rows[at.table][face - 1]);
    }
    FLUMEN_INLINE double z(int plane) const { return first_z + (first_plane + plane) * plane_step; }
    FLUMEN_INLINE double volume(const Spot& at) const { return cell_volume * metrics[at.table].radius; }
    FLUMEN_INLINE Variables variables(const Spot& at, double first = 0, double second = 0) const {
        return variables_at(places[at.table], z(at.plane), first, second);
    }
};

/// A point that takes another's values.
struct Copy {
    int to;
    int from;
};

}  // namespace flumen::gk
