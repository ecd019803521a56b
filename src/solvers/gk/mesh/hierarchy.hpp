// The levels of a plane's multigrid. Each cell joins up to four of the level before; level 0 is the active points.
#pragma once

#include <vector>

#include "solvers/gk/mesh/geometry.hpp"

namespace flumen::gk {

/// Flat arrays, level after level. Cells are numbered within their level.
struct Hierarchy {
    /// The same number for every plane: the last level has one cell.
    static int levels(const Lattice& lattice);
    static Hierarchy build(const Lattice& lattice, std::vector<Int2> sites);

    std::vector<int> starts;  // of each level, and then the total
    std::vector<Int2> sites;
    std::vector<Int4> neighbours;  // by side; -1 where there is none
    std::vector<int> parents;      // -1 on the last level
};

}  // namespace flumen::gk
