// The initial magnetic field, from formulas.
#pragma once

#include "exec/formula_set.hpp"
#include "solvers/amr/hydro/model.hpp"
#include "solvers/amr/mesh/mesh.hpp"

namespace flumen::amr {

/// initial.magnetic_field plus the curl of initial.vector_potential.
class InitialField {
public:
    InitialField(const config::Section& initial, const GasModel& model);

    /// Collective. Sets the magnetic fields of the state, and not its energy.
    void set(const Mesh& mesh, const GasView& gas) const;

    static std::vector<config::Key> keys();

private:
    const GasModel& model_;
    exec::FormulaSet field_;
    exec::FormulaSet potential_;
    std::string place_;
};

}  // namespace flumen::amr
