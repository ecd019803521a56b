// Keeps density and pressure positive: first by redoing faces at first order, and last by floors.
#pragma once

#include "exec/formula_set.hpp"
#include "solvers/amr/hydro/gas.hpp"
#include "solvers/amr/hydro/ledger.hpp"
#include "solvers/amr/mesh/mesh.hpp"

namespace flumen::amr {

/// An update that has been tried. A leaf whose rate is infinite holds a cell that failed.
struct Attempt {
    GasView before;
    GasView after;
    double* rates;
    double time;
    const int* only_where = nullptr;  // for dual energy: if not null, the leaves that were updated
};

/// Every call is collective.
class Retries {
public:
    /// Where this formula of the state before is not zero, cells are redone whether they fail or not.
    void force_where(const config::Formula& formula) { forced_.add(formula); }
    bool are_forced() const { return forced_.count() > 0; }

    /// Flags the cells that failed, and returns how many are new. `first` starts from no flags.
    double flag(const Mesh& mesh, const Attempt& attempt, bool first);
    /// The leaves with a flagged cell in or beside them. Their rates are reset.
    Blocks select(Mesh& mesh, double* rates);

    const double* flags() const { return flags_.view().data; }
    /// Of each leaf, whether `select` chose it.
    const int* is_selected() const { return is_selected_.data(); }

private:
    exec::FormulaSet forced_;
    exec::FieldSet flags_{std::vector<exec::FieldInfo>{{"first_order", "1"}}};
    exec::Array<int> is_selected_;
    exec::Array<int> marks_;
    exec::Array<int> selected_;
};

/// Collective. Gives each cell that is still not physical a small part of its old density or pressure, enters
/// `weight` times the change in the ledger, and makes the rates finite. A NaN stops the run.
void apply_floors(const Mesh& mesh, const Attempt& attempt, double weight, Ledger& ledger);

}  // namespace flumen::amr
