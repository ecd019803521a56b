// Straight lines between the rows of a table, on the host.
#pragma once

#include <cstddef>
#include <span>

namespace flumen::numerics {

/// A place between the nodes `below` and `below + 1`.
struct Bracket {
    std::size_t below;
    double weight;  // of the upper node; outside 0 to 1 beyond the table's ends

    /// For a table that is constant beyond its ends.
    Bracket clamped() const;
    double of(std::span<const double> values) const;
};

/// There must be two nodes or more, and they must not fall.
Bracket bracket(std::span<const double> nodes, double at);

}  // namespace flumen::numerics
