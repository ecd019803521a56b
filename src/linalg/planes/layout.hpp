// Values on a 2D mesh that is repeated in periodic planes. Each cell of that mesh is a row, with its planes side by
// side.
#pragma once

#include <vector>

#include "comm/route.hpp"
#include "exec/field_set.hpp"

namespace flumen::linalg {

/// A rank holds a run of rows, and after them its ghosts: copies of other ranks' rows.
class PlaneLayout {
public:
    /// Collective. `starts` has each rank's first row, and then the total.
    PlaneLayout(const comm::Communicator& ranks, int planes, std::vector<int> starts, std::vector<int> ghosts);

    const comm::Communicator& ranks() const { return ranks_; }
    int planes() const { return planes_; }
    int first() const { return starts_[ranks_.rank()]; }
    int rows() const { return starts_[ranks_.rank() + 1] - first(); }
    int rows_with_ghosts() const { return rows() + static_cast<int>(ghosts_.size()); }
    int total_rows() const { return starts_.back(); }
    int size() const { return rows() * planes_; }
    int size_with_ghosts() const { return rows_with_ghosts() * planes_; }
    int global_row(int row) const { return row < rows() ? first() + row : ghosts_[row - rows()]; }

    /// Collective. Fills the ghosts of all the fields, with one message a neighbour.
    void exchange(exec::FieldView fields) const;
    void exchange(double* values) const { exchange({values, 0, 1}); }

private:
    comm::Communicator ranks_;
    int planes_;
    std::vector<int> starts_;
    std::vector<int> ghosts_;
    mutable comm::Route route_;  // from the ghosts to their owners, so values travel back
    exec::Array<int> wanted_rows_;
};

/// A plane's number, brought back from less than a turn away.
FLUMEN_INLINE int wrapped(int plane, int planes) {
    return plane + (plane < 0 ? planes : 0) - (plane >= planes ? planes : 0);
}

}  // namespace flumen::linalg
