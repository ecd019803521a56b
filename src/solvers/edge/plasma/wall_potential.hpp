// The potential that the ExB drift sees on the boundary. No drift may bring plasma out of a wall: a face along the
// field lets none through, and one with a sheath no more inwards than a parallel flow at the sound speed makes up for.
// The drift is the curl of this potential, so what the wall turns away runs along it, in the last cells, as it does in
// a real presheath. The cells' own potentials would not do: a hole in the density is one in the potential, and its eddy
// would pass through the wall and empty it further.
#pragma once

#include "solvers/edge/mesh/grid.hpp"
#include "solvers/edge/plasma/stage.hpp"

namespace flumen::edge {

class WallPotential {
public:
    explicit WallPotential(const Grid& grid);

    /// Collective. Replaces the potentials of the boundary's nodes. A conducting wall shorts their toroidal variation.
    void impose(const Stage& stage);
    /// With the values that it found last.
    void impose_again(const Stage& stage) const;

private:
    /// Nodes that faces without a sheath join are one patch, with one potential.
    struct Side {
        std::array<int, 2> patches;
        std::array<double, 2> weights;  // of its nodes, in their patches
        double rise;  // from the first node to the second, for a drift inwards at the poloidal part of 1 m/s along b
    };

    std::vector<double> limit(const std::vector<double>& samples) const;

    const Grid& grid_;
    std::vector<Side> sides_;  // of all ranks
    int first_side_ = 0;
    exec::Array<Vec<int, 2>> nodes_;  // those of this rank, each with its patch
    exec::Array<double> samples_;     // for each side, the means of its nodes' potentials and of the sound speed
    exec::Array<double> potentials_;  // by patch
};

}  // namespace flumen::edge
