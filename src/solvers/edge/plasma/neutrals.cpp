// Atoms as a fluid that diffuses by charge exchange, at the ions' temperature.
#include "linalg/planes/for_each_plane.hpp"
#include "solvers/edge/plasma/terms.hpp"

namespace flumen::edge {
namespace {

using linalg::for_each_plane;

/// The unknown is the density times this: the pressure or, with a constant diffusivity, the density itself.
FLUMEN_INLINE double weight_at(const Stage& stage, int place) {
    return stage.physics.neutral_diffusivity > 0 ? 1 : stage.star[field::ion_temperature](place);
}

/// The inverse of the length over which the atoms' pressure changes.
FLUMEN_INLINE double steepness(const Stage& stage, int cell, int k) {
    const GridView& grid = stage.grid;
    const CellMetric& metric = grid.metric[cell];
    const auto pressure = [&](int place) {
        return stage.lagged[field::neutral_density](place) * stage.lagged[field::ion_temperature](place);
    };
    const double own = pressure(grid.at(cell, k));
    double squares = 0;
    const auto add = [&](int place, double inverse_distance) {
        constexpr double vacuum = 1e8;  // eV/m^3
        const double slope =
            (pressure(place) - own) * inverse_distance / (0.5 * (std::abs(pressure(place)) + std::abs(own)) + vacuum);
        squares += slope * slope / 2;
    };
    FLUMEN_UNROLL
    for (int s = 0; s < side::count; ++s) add(grid.at(metric.neighbours[s], k), metric.inverse_distances[s]);
    add(grid.at(cell, grid.before(k)), metric.inverse_depth);
    add(grid.at(cell, grid.after(k)), metric.inverse_depth);
    return std::sqrt(squares);
}

void find_diffusivity(const Stage& stage) {
    // A mixture has its closure, and keeps the atoms' elastic collisions in the place of the ions' own.
    const double elastic = stage.physics.is_mixed ? 1 : 0;
    for_each_plane(
        "neutrals.diffusivity", stage.grid.cells_with_ghosts, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
            const Physics& physics = stage.physics;
            const int place = stage.grid.at(cell, k);

            const double collisions = stage.work[work::ionisation_rate](place) +
                                      stage.work[work::exchange_rate](place) +
                                      elastic * stage.work[work::ion_collisions](place);
            // The second term keeps the flux below the density times the thermal speed.
            const double free_streaming =
                steepness(stage, cell, k) * std::sqrt(stage.star[field::ion_temperature](place) / physics.mass);
            stage.cell_coefficient(place) = physics.neutral_diffusivity > 0
                                                ? physics.neutral_diffusivity
                                                : 1 / (physics.mass * (collisions + free_streaming));
        });
}

void assemble(const Stage& stage, Values mass) {
    for_each_plane("neutrals.assemble", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = stage.grid.at(cell, k);
        const double volume = stage.grid.metric[cell].volume;
        const double weight = weight_at(stage, place);
        mass(place) = volume * (1 / stage.h + stage.work[work::ionisation_rate](place)) / weight;
        stage.work[work::right_side](place) =
            volume * (stage.base[field::neutral_density](place) / stage.h + stage.work[work::recombination](place));
        stage.work[work::unknown](place) = weight * stage.star[field::neutral_density](place);
        stage.work[work::pumping](place) = 0;
    });
    // What recycles is the very flux that the plasma lost.
    for_each_plane("neutrals.wall", stage.grid.edge_cells, stage.grid.planes, [=] FLUMEN_DEVICE(int n, int k) {
        const GridView& grid = stage.grid;
        const CellMetric& metric = grid.metric[grid.edge_cell[n]];
        const int place = grid.at(grid.edge_cell[n], k);
        const double one_way_speed =
            std::sqrt(stage.star[field::ion_temperature](place) / (2 * std::numbers::pi * stage.physics.mass));
        for (int s = 0; s < side::count; ++s) {
            if (!grid.is_boundary(metric.faces[s])) continue;
            const Boundary& boundary = grid.boundaries[metric.faces[s] - grid.inner_faces];
            stage.work[work::right_side](place) += stage.released(boundary, grid.at(metric.faces[s], k));
            const double sink =
                boundary.pump_area + stage.physics.sticking * (boundary.exposed_area - boundary.pump_area);
            stage.work[work::pumping](place) += sink * one_way_speed / metric.volume;
            mass(place) += sink * one_way_speed / weight_at(stage, place);
        }
    });
}

}  // namespace

void find_reactions(const Stage& stage, atomic::HydrogenRates rates, Values electrons, Values hydrogen) {
    for_each_plane(
        "neutrals.rates", stage.grid.cells_with_ghosts, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
            const int place = stage.grid.at(cell, k);
            const Primitives gas = stage.star.primitives(place);
            const double ne = electrons(place);
            const auto impact = rates.with_electrons(gas.te, ne);
            const double mass_number = stage.physics.mass * elementary_charge / atomic_mass;
            stage.work[work::ionisation_rate](place) = ne * impact.ionisation;
            stage.work[work::exchange_rate](place) = hydrogen(place) * rates.charge_exchange(2 * gas.ti / mass_number);
            stage.work[work::ionisation_loss](place) = ne * impact.ionisation_loss;
            stage.work[work::recombination](place) = gas.n * ne * impact.recombination;
            stage.work[work::recombination_radiation](place) = gas.n * ne * impact.recombination_radiation;
        });
}

void diffuse_neutrals(const Stage& stage, System& system, const std::vector<Puffing>& puffs) {
    find_diffusivity(stage);
    assemble(stage, system.mass());
    for (const Puffing& puff : puffs) {
        double* right_side = stage.work[work::right_side].data + stage.grid.at(puff.row, 0);
        const double atoms = puff.atoms;
        exec::for_each("neutrals.puff", stage.grid.planes, [=] FLUMEN_DEVICE(int k) { right_side[k] += atoms; });
    }
    system.solve(stage, stage.work[work::unknown]);
    system.find_outflow(stage, stage.work[work::unknown]);
    for_each_plane("neutrals.update", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = stage.grid.at(cell, k);
        const Fields& work = stage.work;
        const double atoms = work[work::unknown](place) / weight_at(stage, place);
        const double ionisation = atoms * work[work::ionisation_rate](place);
        work[work::ionisation](place) = ionisation;
        work[work::pumping](place) *= atoms;
        const double gain = (work[work::right_side](place) - work[work::image](place)) / stage.grid.metric[cell].volume;
        stage.next[field::neutral_density](place) = stage.h * (gain - ionisation - work[work::pumping](place));
        work[work::radiation](place) = atoms * work[work::ionisation_loss](place) -
                                       stage.physics.ionisation_potential * ionisation +
                                       work[work::recombination_radiation](place);
    });
}

}  // namespace flumen::edge
