// The free unknowns of one plane, and the entries of the matrix between them, as a direct solver wants them.
#pragma once

#include "linalg/direct/direct_solver.hpp"
#include "solvers/xmhd/assembly/assembler.hpp"
#include "solvers/xmhd/solve/constraints.hpp"

namespace flumen::xmhd {

struct PlaneLayout {
    /// `row_starts` and `columns` list this rank's pairs of vertices. On wedges, each unknown has both of its sets.
    PlaneLayout(const Assembler& assembler, const Constraints& constraints, const std::vector<int>& row_starts,
                const std::vector<int>& columns);

    linalg::SparsePattern pattern;
    /// The place of each free unknown in a whole vector, on the first plane; -1 if this rank does not hold it.
    std::vector<int> free;
    int first_owned = 0;  // of those
    int owned = 0;
    /// Of each entry: its place in a matrix of [pair of vertices][block][tile]. If negative, its complement is the
    /// first of two places in `shared`, one in each zone of a face.
    std::vector<int> sources;
    std::vector<int> shared;
};

/// A layout's sources, for kernels.
struct EntrySources {
    const int* sources;
    const int* shared;

    template <class Value>
    FLUMEN_INLINE double sum(std::ptrdiff_t entry, const Value& value_at) const {
        const int source = sources[entry];
        return source >= 0 ? value_at(source) : value_at(shared[~source]) + value_at(shared[~source + 1]);
    }
};

/// Collective. Throws an InputError if a rank's matrix would have more numbers than an index can count.
void require_indexable(const comm::Communicator& ranks, double entries);

}  // namespace flumen::xmhd
