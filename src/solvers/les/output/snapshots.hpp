// Snapshots: VTKHDF images whose points are the cells' centres.
#pragma once

#include "run/solver.hpp"
#include "solvers/les/mesh/plane_transform.hpp"
#include "solvers/les/output/averages.hpp"

namespace flumen::les {

class Snapshots {
public:
    Snapshots(config::Case& settings, const Flow& flow, const Averages& averages);
    static std::vector<config::Key> keys();

    std::vector<exec::FieldInfo> fields() const;
    run::SnapshotStager add_output(const config::Section& output, const std::vector<int>& fields);
    /// The points of all outputs, at most.
    double largest_region() const { return largest_region_; }

    using Region = Vec<Range, 3>;

private:
    /// This rank's planes of the region, on the device, until the next call.
    const double* gather(const Quantity& quantity, Region region);

    const Flow& flow_;
    const Averages& averages_;
    std::vector<Quantity> quantities_;
    std::optional<PlaneTransform> transform_;
    double largest_region_ = 0;
};

}  // namespace flumen::les
