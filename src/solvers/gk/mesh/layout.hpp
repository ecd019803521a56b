// Which sites of the lattice a plane keeps, and their numbers: row by row, so that neighbours along x are adjacent.
#pragma once

#include <vector>

#include "solvers/gk/mesh/geometry.hpp"

namespace flumen::gk {

class Layout {
public:
    Layout(const Geometry& geometry, double z);

    /// -1 for a site that is not kept.
    int number(Int2 site) const { return is_covered(site) ? numbers_[index(site)] : -1; }

    std::vector<Int2> sites;
    std::vector<int> kinds;

private:
    static constexpr int margin = 4;

    bool is_covered(Int2 site) const {
        return site[0] >= -margin && site[1] >= -margin && site[0] < cells_[0] + margin && site[1] < cells_[1] + margin;
    }
    std::size_t index(Int2 site) const {
        return static_cast<std::size_t>(site[1] + margin) * (cells_[0] + 2 * margin) + site[0] + margin;
    }

    Int2 cells_;
    std::vector<int> numbers_;
};

}  // namespace flumen::gk
