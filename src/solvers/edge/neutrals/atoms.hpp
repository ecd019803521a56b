// The neutrals of one species, fluid or kinetic. Both leave their reactions in the work arrays of its first ion.
#pragma once

#include "solvers/edge/neutrals/monte_carlo.hpp"
#include "solvers/edge/plasma/model.hpp"

namespace flumen::edge {

/// Every call is collective.
struct Atoms {
    Atoms(const Model& model, const Grid& grid, int species, const double* coefficients);

    /// Sets the puffs' rates at the stage's time. `whole` is the stage of the whole plasma.
    void open_valves(const Stage& whole);
    /// After the reactions' rates and the wall's fluxes are found.
    void advance(const Stage& stage, Values electrons, atomic::HydrogenRates rates, std::int64_t step);

    const Grid& grid;
    const Species& species;
    std::vector<const Puff*> puffs;
    std::vector<double> puff_rates;  // a second and plane
    double puffed = 0;               // into the whole torus
    std::optional<System> fluid;
    std::optional<MonteCarlo> kinetic;
};

}  // namespace flumen::edge
