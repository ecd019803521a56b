// How the planes, the two velocities and the species are shared among the ranks.
#pragma once

#include <array>
#include <span>
#include <string>

#include "comm/communicator.hpp"
#include "comm/shares.hpp"

namespace flumen::gk {

namespace axis {
enum : int { plane, velocity, moment, species, count };
}

using AxisCounts = std::array<int, axis::count>;

/// A rank needs two parallel velocities, for its neighbours' stencils.
AxisCounts most_parts(const AxisCounts& sizes);
/// The cheapest split that keeps the parts of `wanted` that are not zero. `place` starts the error if there is none.
AxisCounts choose_split(const AxisCounts& sizes, const AxisCounts& wanted, int ranks, const std::string& place);

struct Range {
    int first = 0;
    int count = 0;

    FLUMEN_INLINE int end() const { return first + count; }
    FLUMEN_INLINE bool holds(int index) const { return index >= first && index < end(); }
};

class Decomposition {
public:
    /// Collective.
    Decomposition(const comm::Communicator& ranks, const AxisCounts& sizes, const AxisCounts& parts);
    ~Decomposition();
    Decomposition(const Decomposition&) = delete;
    Decomposition& operator=(const Decomposition&) = delete;

    const comm::Communicator& ranks() const { return ranks_; }
    /// The ranks that hold this one's planes.
    const comm::Communicator& same_planes() const { return same_planes_; }
    /// Those that hold its velocities and species, in the order of their planes.
    const comm::Communicator& same_velocities() const { return same_velocities_; }

    comm::Shares shares(int which) const { return {sizes_[which], parts_[which]}; }
    Range own(int which) const { return {shares(which).first(place_[which]), shares(which).count(place_[which])}; }
    /// The rank of `same_planes` that lies a step along a velocity axis, or -1.
    int neighbour(int which, int step) const;
    /// One rank speaks for each plane.
    bool leads_planes() const { return same_planes_.is_root(); }

private:
    AxisCounts sizes_;
    AxisCounts parts_;
    AxisCounts place_;
    comm::Communicator ranks_;
    comm::Communicator same_planes_;
    comm::Communicator same_velocities_;
};

/// Collective.
void sum_on_host(const comm::Communicator& ranks, std::span<double> values);

}  // namespace flumen::gk
