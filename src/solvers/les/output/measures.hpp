// The columns of the series: means over the box, and values at probes. No rank count changes their bits.
#pragma once

#include "comm/exact_sum.hpp"
#include "exec/field_set.hpp"
#include "solvers/les/walls/wall.hpp"

namespace flumen::les {

struct BoxMeans {
    double kinetic_energy, divergence;  // the second as an rms
    double u, v, temperature;
    std::array<double, 3> bottom, top;  // τxz, τyz and the heat flux
    std::array<double, 3> drag;         // on the solids, over the area of the ground
    std::array<double, 2> defect;       // what advection has added, likewise
};

class Measures {
public:
    Measures(const Flow& flow, const Walls& walls) : flow_(flow), walls_(walls) {}

    void add_probe(const config::Section& probe);
    std::vector<exec::FieldInfo> probe_fields() const;

    // These are collective.
    BoxMeans box_means(const comm::Communicator& ranks);
    /// Exact along x and y for the fields of modes; otherwise linear, and constant beyond the last plane.
    std::vector<double> probe_values(const comm::Communicator& ranks);
    /// The direction of the plane-mean wind at a height, in radians.
    double wind_angle(const comm::Communicator& ranks, double height) const;

private:
    const Flow& flow_;
    const Walls& walls_;
    std::vector<Real3> probes_;
    exec::Array<Real3> device_probes_;
    comm::ExactSums sums_;
};

}  // namespace flumen::les
