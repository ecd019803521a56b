// What the magnetic field of a state looks like, as the files of tables/: Poincaré sections, q and islands.
#pragma once

#include <map>

#include "solvers/xmhd/output/poincare.hpp"

namespace flumen::xmhd {

class FieldTables {
public:
    /// `symmetry` is the toroidal number of one period. `driven` is that of a linear run whose wave has a size.
    FieldTables(std::optional<Poincare> poincare, int symmetry, int driven)
        : poincare_(std::move(poincare)), symmetry_(symmetry), driven_(driven) {}

    /// Collective. `state` has the held vertices, and `equilibrium`, which only a linear run needs, has all.
    std::map<std::string, std::string> make(const Space& space, const Model& model, const HostVector& state,
                                            const HostVector& equilibrium);

private:
    std::optional<Poincare> poincare_;
    int symmetry_;
    int driven_;
    CoilFields coil_fields_;
};

}  // namespace flumen::xmhd
