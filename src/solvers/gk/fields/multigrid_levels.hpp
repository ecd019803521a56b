// The multigrid's tables on the host.
#pragma once

#include <vector>

#include "solvers/gk/mesh/hierarchy.hpp"

namespace flumen::gk {

/// One level of several planes. The members are those of `Multigrid::Level`.
struct LevelTables {
    std::vector<Int4> neighbours;
    std::vector<Int4> children;
    std::vector<int> parents;
    std::vector<Real4> shares;
    std::vector<int> open_sides;
    std::vector<int> colours;
};

std::vector<LevelTables> level_tables(const Lattice& lattice, const std::vector<const Hierarchy*>& planes);

}  // namespace flumen::gk
