// Magnetic flutter: b gains grad A x b / B, for A less its toroidal mean, which the equilibrium has already. Its terms
// are explicit and centred.
#pragma once

#include "solvers/edge/plasma/terms.hpp"

namespace flumen::edge {

/// The calls stand in the order of a step, and are collective.
class Flutter {
public:
    explicit Flutter(const Grid& grid);

    /// Finds the perturbed field's flux through each face. None crosses a boundary.
    void bend_field(const Stage& whole);
    /// Adds to the fluxes of one ion and its electrons.
    void carry(const Stage& ion) const;
    /// After `find_current_fluxes`.
    void carry_current(const Stage& whole) const;
    /// After `find_ohms_law`. `extra_field` gets the potential's part.
    void amend_ohms_law(const Stage& whole, Values extra_field) const;
    /// After the explicit update. `which` is the field of either temperature.
    void conduct_heat(const Stage& stage, int which) const;

private:
    const Grid& grid_;
    exec::Array<int> boundary_nodes_;
    exec::Array<double> openings_;  // b . A of the perturbation
    exec::FieldSet scratch_;        // two values a cell
};

}  // namespace flumen::edge
