// The pieces of a step, in the order that it takes them. Each is collective.
#pragma once

#include "atomic/hydrogen.hpp"
#include "comm/exact_sum.hpp"
#include "exec/formula_set.hpp"
#include "solvers/edge/mesh/grid.hpp"
#include "solvers/edge/plasma/system.hpp"

namespace flumen::edge {

/// The last states, newest first, and their weights in the extrapolation and in the base.
struct History {
    static constexpr int longest = 3;

    Vec<Fields, longest> states;
    Vec<double, longest> extrapolation;
    Vec<double, longest> base;
};

/// The weights add up to 1, and taking differences from the newest state keeps it so in spite of rounding.
template <class Value>
FLUMEN_INLINE double blend(const History& history, const Vec<double, History::longest>& weights, const Value& value) {
    const double newest = value(history.states[0]);
    return newest +
           (weights[1] * (value(history.states[1]) - newest) + weights[2] * (value(history.states[2]) - newest));
}

// update.cpp
void predict(const Stage& stage, const History& history);
void update_explicitly(const Stage& stage);
/// Exchanges heat, restores the frozen fields, and sets each cell's largest relative change since `before`.
/// That is infinite where the new state is not physical.
void finish(const Stage& stage, Fields before, double* change);
/// Sets the inverse of each cell's longest stable step, at a Courant number of 1.
void find_rates(const Stage& stage, double* rate);

// fluxes.cpp
void find_node_potentials(const Stage& stage, Values potential);
void find_fluxes(const Stage& stage);

// boundary.cpp
void average_at_core(Stage& stage, comm::ExactSums& sums, const comm::Communicator& ranks);
void find_boundary_fluxes(const Stage& stage);
void find_sheath_heat(const Stage& stage);

// sources.cpp
void find_sources(const Stage& stage, exec::FormulaView formulas);

// vorticity.cpp
void find_current_fluxes(const Stage& stage, const linalg::PlaneLayout& layout);
void find_vorticity(const Stage& stage);

// potential.cpp
void prepare_filter(const Stage& stage, double width, System& system);
/// Leaves the result in work::unknown.
void filter_potential(const Stage& stage, System& system);
/// Leaves the conductivity in the links' coefficients, and in work::link_flux all that drives a current but the
/// potential.
void find_ohms_law(const Stage& stage);
void assemble_potential(const Stage& stage, Values mass, const Grid& grid, comm::ExactSums& sums);
void find_currents(const Stage& stage);
/// For a stage that evaluates: sets work::charging and work::vorticity_gap, and keeps the vorticity as it is.
void find_charging(const Stage& stage, System& system);

// neutrals.cpp
struct Puffing {
    int row;
    double atoms;  // a second and plane
};
/// `electrons` and `hydrogen` are the densities that the atoms collide with.
void find_reactions(const Stage& stage, atomic::HydrogenRates rates, Values electrons, Values hydrogen);
void diffuse_neutrals(const Stage& stage, System& system, const std::vector<Puffing>& puffs);

// parallel.cpp
void apply_viscosity(const Stage& stage, System& system);
void find_ion_temperature(const Stage& stage);
/// Leaves T^3.5 / 3.5 in work::unknown, and its limited conductivity in the links' coefficients.
void find_conductivity(const Stage& stage, int which);
/// `which` is the field of either temperature.
void conduct_heat(const Stage& stage, System& system, int which);

}  // namespace flumen::edge
