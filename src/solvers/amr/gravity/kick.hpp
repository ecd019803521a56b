// What self-gravity and expansion do to the gas, as a step of its own on each side of the flow's.
#pragma once

#include "solvers/amr/hydro/gas.hpp"
#include "solvers/amr/hydro/ledger.hpp"
#include "solvers/amr/mesh/mesh.hpp"

namespace flumen::amr {

struct GasKick {
    exec::FieldView pull;  // in the order of the leaves
    double dt;
    double expansion = 1;             // the factor by which the scale factor grows meanwhile
    const int* only_where = nullptr;  // if not null, leaves with a zero here are skipped
    bool finds_rate = false;
};

/// Collective. Enters the work in the ledger. Returns the new signal rate, if it is asked for.
double kick_gas(const Mesh& mesh, const GasView& gas, const GasKick& kick, Ledger& ledger);

}  // namespace flumen::amr
