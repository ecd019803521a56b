// One poloidal plane on the host: its points, their neighbours, and the maps to the planes around it.
#pragma once

#include <array>
#include <vector>

#include "comm/communicator.hpp"
#include "solvers/gk/mesh/hierarchy.hpp"
#include "solvers/gk/mesh/layout.hpp"

namespace flumen::gk {

struct Plane {
    /// Without its maps. Throws an InputError if it has no active point or its field is not finite.
    static Plane build(const Geometry& geometry, const Layout& layout, double z);
    /// Collective: the ranks share the tracing. `around` are the planes -2, -1, 1 and 2.
    void add_maps(const Geometry& geometry, double z, const std::array<const Layout*, 4>& around,
                  const comm::Communicator& sharers);

    int size() const { return static_cast<int>(sites.size()); }

    // By point.
    std::vector<Int2> sites;
    std::vector<int> kinds;
    std::vector<int> blocks;
    std::vector<Place> places;
    std::vector<Metric> metrics;
    std::vector<int> sources;  // an image's original; otherwise the nearest active point
    std::vector<int> depths;   // steps to the nearest point that is not active; zero if there is none
    std::vector<Int4> rows;    // the points 2 and 1 below, and 1 and 2 above
    std::vector<Landings> landings;
    std::vector<LandingRows> landing_rows;
    std::vector<Outlets> outlets;

    std::vector<int> active;  // in tiles along bands of flux, so that a sweep finds its mapped points in the cache
    Hierarchy hierarchy;      // whose first level is in that order
};

}  // namespace flumen::gk
