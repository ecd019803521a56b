// The memory that a run takes at its peak.
#pragma once

#include "solvers/xmhd/physics/physics.hpp"
#include "solvers/xmhd/solve/options.hpp"

namespace flumen::xmhd {

struct RunSize {
    double vertices;  // of the plasma
    double outside;   // of the conductor and the vacuum
    Toroidal toroidal;
    int table_lines;  // of sources at points
    int ranks;
};

int ranks_of_a_factorisation(int planes, int ranks, const Options& options);

/// In bytes, on the busiest rank: on the device, if the build has one.
double peak_memory(const RunSize& size, const Physics& physics, const Options& options);

}  // namespace flumen::xmhd
