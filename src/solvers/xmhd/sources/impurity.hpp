// The table [impurity]: the densities of an element's charge states, which take a step of their own before the
// plasma's. They ionise and recombine at the points of the quadrature. The ions flow and diffuse as the main ones do;
// the neutrals only diffuse.
#pragma once

#include "atomic/ladder.hpp"
#include "solvers/xmhd/equilibrium/fields.hpp"
#include "solvers/xmhd/physics/physics.hpp"
#include "solvers/xmhd/physics/units.hpp"
#include "solvers/xmhd/solve/dynamics.hpp"
#include "solvers/xmhd/sources/atoms.hpp"
#include "solvers/xmhd/sources/point_table.hpp"

namespace flumen::xmhd {

/// Of one charge state, for each electron and ion.
struct StateRates {
    double ionisation;
    double recombination;
    double cooling;  // of the electrons
    double radiation;
};

class Impurity {
public:
    static std::vector<config::Key> keys();

    /// Tells the model its mass.
    Impurity(config::Case& settings, Physics& physics);

    const Atom& atom() const { return *atom_; }
    int states() const { return atom_->protons() + 1; }
    /// Of the charge states, for checkpoints.
    std::vector<std::string> names() const;
    /// Collective. All neutral, and axisymmetric.
    HostVector first_densities(Projector& project) const;

    void begin(const Space& space, Vector first);
    /// Collective. Takes the step, with the neutrals that the table has, and gives the table the cooling.
    void advance(const Vector& state, double time, double dt, const PointTable& table);
    /// Sets the unknowns n_z and e_z of the plasma's state.
    void show_in(Vector& state) const;
    /// Collective. The atoms of all charges, their mean charge, and the power that they radiate.
    std::vector<double> integrals(const Vector& state);

    /// A whole vector whose unknowns are the charge states.
    Vector densities;

    /// What kernels need.
    struct View;

private:
    View view(const Vector& state) const;

    config::Section keys_;
    const Atom* atom_;
    atomic::Ladder ladder_;
    Units units_;
    config::Formula first_;
    const Model* model_;
    const Space* space_ = nullptr;
    std::array<std::unique_ptr<Nonlinear>, 2> carriers_;  // continuity equations, for the neutrals and the ions
    exec::Array<StateRates> rates_;                       // [temperature][charge], in the solver's units
    Vector at_;
    Vector still_;
    Vector residual_;
    Vector excess_;
    Vector sums_;
};

}  // namespace flumen::xmhd
