// The numbers of a whole vector that stand twice, once on each side of a face between zones.
#pragma once

#include "solvers/xmhd/assembly/assembler.hpp"
#include "solvers/xmhd/solve/constraints.hpp"

namespace flumen::xmhd {

class Ties {
public:
    Ties(const Assembler& assembler, const Constraints& constraints);

    /// For unknowns: the outer twins take the inner ones' values.
    void spread(double* whole) const;
    /// For equations: the outer twins' are added to the inner ones'.
    void fold(double* whole) const;

private:
    exec::Array<int> places_;  // inner and outer in turn
};

}  // namespace flumen::xmhd
