// The free unknowns of one plane, and the entries of the matrix between them, as a direct solver wants them.
#pragma once

#include "linalg/direct/direct_solver.hpp"
#include "solvers/xmhd/assembly/assembler.hpp"
#include "solvers/xmhd/solve/constraints.hpp"

namespace flumen::xmhd {

struct PlaneLayout {
    /// `row_starts` and `columns` list the pairs of vertices. On wedges, each unknown has both of its sets.
    PlaneLayout(const Assembler& assembler, const Constraints& constraints, const std::vector<int>& row_starts,
                const std::vector<int>& columns);

    linalg::SparsePattern pattern;
    std::vector<int> free;     // the place of each free unknown in a whole vector, on the first plane
    std::vector<int> sources;  // of each entry: its place in a matrix of [pair of vertices][block][tile]
};

/// Throws an InputError if a rank's matrix would have more numbers than an index can count.
void require_indexable(const Space& space, double entries);

}  // namespace flumen::xmhd
