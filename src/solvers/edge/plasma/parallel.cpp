// Viscosity and heat conduction along the field, implicit on each flux surface.
#include "linalg/planes/for_each_plane.hpp"
#include "solvers/edge/plasma/terms.hpp"

namespace flumen::edge {
namespace {

using linalg::for_each_plane;

void guess_flow(const Stage& stage, Values velocity) {
    const Values w = stage.work[work::unknown];
    for_each_plane(
        "viscosity.guess", stage.grid.cells_with_ghosts, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
            w(stage.grid.at(cell, k)) = std::sqrt(stage.grid.metric[cell].field) * velocity(stage.grid.at(cell, k));
        });
}

void guess_heat(const Stage& stage, Values temperature) {
    const Values w = stage.work[work::unknown];
    for_each_plane("conduction.guess", stage.grid.cells_with_ghosts, stage.grid.planes,
                   [=] FLUMEN_DEVICE(int cell, int k) {
                       const double t = temperature(stage.grid.at(cell, k));
                       w(stage.grid.at(cell, k)) = t * power_2_5(t) * (1 / 3.5);
                   });
}

}  // namespace

// For w = sqrt(B) u the force is sqrt(B) div[b (4/3) (eta / B) grad(w)], which is symmetric.
void apply_viscosity(const Stage& stage, System& system) {
    constexpr double stress_limit = 0.5;  // of the pressure
    const Values w = stage.work[work::unknown];
    guess_flow(stage, stage.lagged[field::velocity]);
    for_each_plane(
        "viscosity.links", stage.grid.cells_with_ghosts, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
            const GridView& grid = stage.grid;
            const double field = (grid.metric[cell].field + grid.metric[grid.metric[cell].link.other].field) / 2;
            const double ti = grid.link_mean(cell, k, stage.star[field::ion_temperature]);
            const double viscosity = 4.0 / 3 *
                                     stage.physics.ion_viscosity(grid.link_mean(cell, k, stage.viscous_collisions)) *
                                     power_2_5(ti);
            const double stress = viscosity * std::abs(grid.parallel_gradient(cell, k, w)) / std::sqrt(field);
            const double most = stress_limit * ti * grid.link_mean(cell, k, stage.star[field::density]);
            stage.link_coefficient(grid.at(cell, k)) = viscosity * most / (field * (most + stress));
        });
    if (stage.evaluates) guess_flow(stage, stage.star[field::velocity]);
    const Values mass = system.mass();
    for_each_plane("viscosity.assemble", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const CellMetric& metric = stage.grid.metric[cell];
        const int place = stage.grid.at(cell, k);
        mass(place) = metric.volume * stage.physics.mass * stage.next[field::density](place) / (metric.field * stage.h);
        stage.work[work::right_side](place) =
            mass(place) * std::sqrt(metric.field) * stage.next[field::velocity](place);
    });
    system.solve(stage, w);
    system.find_outflow(stage, w);
    for_each_plane("viscosity.work", stage.grid.cells_with_ghosts, stage.grid.planes,
                   [=] FLUMEN_DEVICE(int cell, int k) {
                       const int place = stage.grid.at(cell, k);
                       stage.work[work::link_flux](place) = -stage.link_coefficient(place) *
                                                            stage.grid.parallel_gradient(cell, k, w) *
                                                            stage.grid.link_mean(cell, k, w);
                   });
    for_each_plane("viscosity.update", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const CellMetric& metric = stage.grid.metric[cell];
        const int place = stage.grid.at(cell, k);
        stage.next[field::velocity](place) -= stage.work[work::image](place) / (mass(place) * std::sqrt(metric.field));
        stage.work[work::ion_energy](place) -=
            stage.h / metric.volume * stage.grid.parallel_outflow(cell, k, stage.work[work::link_flux]);
    });
}

void find_ion_temperature(const Stage& stage) {
    for_each_plane("ions.temperature", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = stage.grid.at(cell, k);
        const double u = stage.next[field::velocity](place);
        stage.next[field::ion_temperature](place) =
            (stage.work[work::ion_energy](place) / stage.next[field::density](place) -
             0.5 * stage.physics.mass * u * u) /
            1.5;
    });
}

void find_conductivity(const Stage& stage, int which) {
    const bool of_ions = which == field::ion_temperature;
    const Values star = stage.star[which];
    const Values collisions = of_ions ? stage.ion_conduction : stage.electron_conduction;
    const Values w = stage.work[work::unknown];
    const double particle_mass = of_ions ? stage.physics.mass : electron_mass;
    const double limiting = stage.physics.flux_limit > 0 ? std::sqrt(particle_mass) / stage.physics.flux_limit : 0;
    guess_heat(stage, stage.lagged[which]);
    for_each_plane(
        "conduction.links", stage.grid.cells_with_ghosts, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
            const GridView& grid = stage.grid;
            const double mean = grid.link_mean(cell, k, collisions);
            const double conductivity =
                of_ions ? stage.physics.ion_conduction(mean) : stage.physics.electron_conduction(mean);
            const double streaming =
                grid.link_mean(cell, k, stage.star[field::density]) * power_1_5(grid.link_mean(cell, k, star));
            stage.link_coefficient(grid.at(cell, k)) =
                conductivity * streaming /
                (streaming + limiting * conductivity * std::abs(grid.parallel_gradient(cell, k, w)));
        });
}

// The unknown is w = T^3.5 / 3.5, whose gradient is the flux, with T linear in w about the extrapolated state.
// That is one step of Newton's method; a lagged conductivity would oscillate at the targets' steep gradients.
void conduct_heat(const Stage& stage, System& system, int which) {
    const Values star = stage.star[which];
    const Values next = stage.next[which];
    const Values w = stage.work[work::unknown];
    const Values mass = system.mass();
    find_conductivity(stage, which);
    if (stage.evaluates) guess_heat(stage, star);
    for_each_plane("conduction.assemble", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = stage.grid.at(cell, k);
        const double capacity = 1.5 / stage.h * stage.grid.metric[cell].volume * stage.next[field::density](place);
        mass(place) = capacity / power_2_5(star(place));
        stage.work[work::right_side](place) = capacity * (next(place) - (2.5 / 3.5) * star(place));
    });
    system.solve(stage, w);
    system.find_outflow(stage, w);
    for_each_plane("conduction.update", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = stage.grid.at(cell, k);
        next(place) -= stage.h * stage.work[work::image](place) /
                       (1.5 * stage.grid.metric[cell].volume * stage.next[field::density](place));
    });
}

}  // namespace flumen::edge
