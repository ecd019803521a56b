// The parallel vector potential A, which stands on the links with the current. With a = dA/dt, the current balance and
// Ampere's law are one symmetric definite system: Ohm's law has the parallel gradient of the potential plus a.
#pragma once

#include "solvers/edge/plasma/model.hpp"
#include "solvers/edge/plasma/terms.hpp"

namespace flumen::edge {

/// Every call is collective.
class Induction {
public:
    Induction(const Model& model, const Grid& grid);

    const System& system() const { return system_; }
    /// E along the field, less the part of the potential's unperturbed gradient. Flutter sets its part before `solve`.
    Values extra_field() { return {extra_field_.data()}; }

    void predict(const Stage& stage, const History& history) const;
    /// Between `find_ohms_law` and `find_currents`.
    void solve(const Stage& stage, comm::ExactSums& sums);
    /// After `find_currents`: the work of the extra field.
    void heat_electrons(const Stage& stage);

private:
    const Grid& grid_;
    linalg::PlaneLayout layout_;  // with a row for the potential and one for a, for each cell
    exec::Array<double> coefficients_;
    exec::Array<double> unknowns_;
    exec::Array<double> right_side_;
    exec::Array<double> extra_field_;
    System system_;
};

}  // namespace flumen::edge
