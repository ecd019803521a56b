// A stencil written out as a sparse matrix, for preconditioners and for other libraries. Each value is a fixed linear
// combination of the coefficients.
#pragma once

#include <vector>

#include "linalg/planes/stencil.hpp"

namespace flumen::linalg {

/// A row, and a step of -1, 0 or 1 planes.
struct Reach {
    int row = 0;
    int shift = 0;

    friend bool operator==(Reach, Reach) = default;
};

struct Weighted {
    Reach at;  // among the coefficients; a row of -1 stands for the number 1
    double weight = 0;
};

struct PlanePattern {
    PlanePattern(const Stencil& stencil, int first_link, int planes);

    /// Where each row's entries off the diagonal begin, and their columns.
    std::vector<int> starts{0};
    std::vector<Reach> columns;
    /// Of each row's diagonal, and then of each of those entries.
    std::vector<int> term_starts{0};
    std::vector<Weighted> terms;
};

}  // namespace flumen::linalg
