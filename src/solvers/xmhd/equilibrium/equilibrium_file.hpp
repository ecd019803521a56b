// The G-EQDSK file of a case, with what its header says that `tokamak::Equilibrium` does not keep.
#pragma once

#include <memory>

#include "solvers/xmhd/equilibrium/grad_shafranov.hpp"
#include "solvers/xmhd/mesh/recipe.hpp"

namespace flumen::xmhd {

struct EquilibriumFile {
    /// Null if the table [equilibrium] names none.
    static std::unique_ptr<EquilibriumFile> read(const config::Section& table);

    /// Its profiles, as the table scales them. Refuses those that miss its current. The result must not outlive this.
    FluxProblem problem(const config::Section& table, const MeshRecipe& mesh) const;

    tokamak::Equilibrium field;
    double current;  // A, along +φ
};

}  // namespace flumen::xmhd
