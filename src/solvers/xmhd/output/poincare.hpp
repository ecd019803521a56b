// Where field lines cross the first plane of a 3D run.
#pragma once

#include "config/section.hpp"
#include "solvers/xmhd/output/coil_fields.hpp"

namespace flumen::xmhd {

class Poincare {
public:
    static std::vector<config::Key> keys();

    explicit Poincare(const config::Section& table);

    bool has_lines() const { return lines_ > 0; }
    /// Collective. A table of line, x and z. A line ends at the wall, or where the field nearly lies in the plane.
    /// `state` has the held vertices.
    std::string section(const Space& space, const Model& model, const HostVector& state, const CoilFields& coils) const;

private:
    int lines_;
    int turns_ = 0;
    std::vector<double> ends_;  // of the segment on which the lines start; empty for the mesh's middle
};

}  // namespace flumen::xmhd
