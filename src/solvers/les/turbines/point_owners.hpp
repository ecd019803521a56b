// Blade points are dealt evenly to the ranks, though few slabs hold any rotor. A slab sends its samples only to the
// owners of the turbines that reach it; the loads go to every rank, since each steps the controllers.
#pragma once

#include "comm/shares.hpp"
#include "solvers/les/turbines/line_coupling.hpp"

namespace flumen::les {

class PointOwners {
public:
    /// Unless the farm deals its points, every rank owns them all.
    PointOwners(const comm::Communicator& ranks, const Grid& grid, const LineFarm& farm);

    int first() const { return first_; }
    int count() const { return count_; }

    // Both are collective, and take an array of all the points.
    /// Adds the other slabs' parts to the samples of this rank's points.
    void gather_samples(Sample* samples);
    void share_loads(PointLoad* loads);

private:
    comm::Exchange exchange_;
    bool is_dealt_;
    int first_ = 0;
    int count_;
    std::vector<comm::Message> samples_out_, samples_in_, loads_out_, loads_in_;
    exec::Array<Sample> parts_;
    exec::Array<PointLoad> own_loads_;
};

}  // namespace flumen::les
