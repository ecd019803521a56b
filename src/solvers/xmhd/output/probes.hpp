// The tables [[probe]]: the fields at single points.
#pragma once

#include "config/section.hpp"
#include "solvers/xmhd/assembly/assembler.hpp"

namespace flumen::xmhd {

class Probes {
public:
    void add(const config::Section& probe, bool is_3d);
    /// Refuses one that lies outside.
    void check(const Mesh& mesh) const;
    /// Once the space has the coils' field.
    void place_in(const Space& space);
    /// Collective. Each field at each probe, probe by probe.
    std::vector<double> values(Assembler& assembler, const State& state, int fields) const;

private:
    struct Probe {
        config::Section keys;
        Xz at;
        double phi;
    };

    std::vector<Probe> probes_;
    std::vector<int> own_;        // those in this rank's triangles
    std::vector<Region> points_;  // for each run of them at one angle
};

}  // namespace flumen::xmhd
