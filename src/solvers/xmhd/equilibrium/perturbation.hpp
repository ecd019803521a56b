// The table [initial]: what is added to the equilibrium or, in a linear run, is the first perturbation.
#pragma once

#include <map>

#include "solvers/xmhd/equilibrium/fields.hpp"
#include "solvers/xmhd/physics/physics.hpp"

namespace flumen::xmhd {

class Perturbation {
public:
    static std::vector<config::Key> keys();

    Perturbation(const config::Section& table, const Physics& physics);

    /// Collective. It meets the wall's conditions. `state` has the vertices that `space` holds.
    void add_to(HostVector& state, Projector& project, const Space& space) const;

private:
    config::Section keys_;
    const Physics* physics_;
    std::map<std::string, config::Formula> formulas_;
};

}  // namespace flumen::xmhd
