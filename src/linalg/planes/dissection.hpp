// Nested dissection (George 1973) of a sparse symmetric pattern into dense fronts (Duff and Reid 1983).
#pragma once

#include <cstdint>
#include <vector>

#include "linalg/planes/pattern.hpp"

namespace flumen::linalg {

/// One row of a front. A front's first rows are its pivots; the others belong to fronts nearer to the root.
struct FrontRow {
    int unknown = 0;
    int index = 0;  // within the front
    int pivots = 0;
    int size = 0;
    Vec<int, 2> children{-1, -1};   // the front rows of the same unknown one level down
    std::int64_t dense_start = 0;   // of this row in its level's square matrices
    std::int64_t factor_start = 0;  // of this row in the factors, which hold min(index + 1, pivots) values of it
};

struct Dissection {
    /// The fronts of one depth in the tree, which are independent.
    struct Level {
        int first_row = 0;
        int rows = 0;
        int first_pivot = 0;
        int pivots = 0;
        int first_front = 0;
        int fronts = 0;
        int most_pivots = 0;
        int largest_size = 0;
        std::int64_t dense_size = 0;
    };

    /// `columns` has `width` places a row.
    Dissection(const std::vector<Place>& places, const std::vector<Reach>& columns, int width);

    std::vector<Level> levels;  // from the root
    std::vector<FrontRow> rows;
    std::vector<int> pivot_rows;
    std::vector<int> fronts;  // the first row of each
    /// For each of `columns`: the front row and the column within that front that it adds to, or -1 for one that lies
    /// above the diagonal.
    std::vector<Vec<int, 2>> targets;
    std::int64_t factor_size = 0;
};

}  // namespace flumen::linalg
