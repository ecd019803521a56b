// Which sites of the lattice a plane keeps, and their numbers: row by row, so that neighbours along x are adjacent.
// Each radial block has its own rows, with images of the other blocks' points that its stencils reach.
#pragma once

#include <vector>

#include "solvers/gk/mesh/geometry.hpp"

namespace flumen::gk {

class Layout {
public:
    Layout(const Geometry& geometry, double z);

    /// -1 for a site that is not kept.
    int number(Int2 site, int block) const { return is_covered(site) ? numbers_[block][index(site)] : -1; }
    /// The point that an image stands for; otherwise the point itself.
    int original(int point) const;

    std::vector<Int2> sites;
    std::vector<int> kinds;
    std::vector<int> blocks;

private:
    static constexpr int margin = 4;

    void add_block(const Geometry& geometry, double z, int block);
    bool is_covered(Int2 site) const {
        return site[0] >= -margin && site[1] >= -margin && site[0] < cells_[0] + margin && site[1] < cells_[1] + margin;
    }
    std::size_t index(Int2 site) const {
        return static_cast<std::size_t>(site[1] + margin) * (cells_[0] + 2 * margin) + site[0] + margin;
    }

    Lattice lattice_;
    Int2 cells_;
    std::vector<std::int8_t> owners_;  // by site: the block in which it is active, or -1
    std::vector<std::vector<int>> numbers_;
};

}  // namespace flumen::gk
