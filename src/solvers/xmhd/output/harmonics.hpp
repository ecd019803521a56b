// The energies of a state on wedges by toroidal number, with the density averaged along φ.
#pragma once

#include "solvers/xmhd/assembly/assembler.hpp"
#include "solvers/xmhd/equilibrium/fields.hpp"

namespace flumen::xmhd {

class HarmonicEnergies {
public:
    /// For up to half as many periods as planes. `symmetry` is the toroidal number of one period.
    static std::vector<std::string> names(int planes, int symmetry);

    HarmonicEnergies(const Space& wedges, const Model& model);
    /// Collective. `state` has the vertices that the wedges hold.
    std::vector<double> operator()(const HostVector& state);

private:
    const Space* wedges_;
    Space waves_;  // it has the same triangles on each rank
    Assembler assembler_;
};

}  // namespace flumen::xmhd
