#include "linalg/planes/for_each_plane.hpp"
#include "solvers/edge/plasma/model.hpp"
#include "solvers/edge/plasma/terms.hpp"

namespace flumen::edge {

void find_sources(const Stage& stage, exec::FormulaView formulas) {
    linalg::for_each_plane("sources.evaluate", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const GridView& grid = stage.grid;
        const CellMetric& metric = grid.metric[cell];
        const int place = grid.at(cell, k);
        const Primitives gas = stage.star.primitives(place);
        const auto radial_flux = [&](int s) {
            return side::outward(s) * metric.outward[s] * stage.flux[flux::exb](grid.at(metric.faces[s], k));
        };
        const double radial_drift =
            (radial_flux(side::inner) + radial_flux(side::outer)) /
            (metric.volume * (metric.inverse_distances[side::inner] + metric.inverse_distances[side::outer]));
        const Variables at =
            variables_at(metric.centre.r, metric.centre.z, grid.first_plane + (k + 0.5) * grid.plane_step, metric.level,
                         metric.inside, stage.time, gas, stage.star[field::potential](place),
                         stage.star[field::neutral_density](place), radial_drift);
        const double force = formulas(1, at.items) / elementary_charge;
        stage.work[work::particle_source](place) = formulas(0, at.items);
        stage.work[work::momentum_source](place) = force / stage.physics.mass;
        stage.work[work::ion_heating](place) = formulas(2, at.items) / elementary_charge + force * gas.u;
        stage.work[work::electron_heating](place) = formulas(3, at.items) / elementary_charge;
        if (stage.physics.currents) stage.work[work::current_source](place) = formulas(4, at.items);
    });
}

}  // namespace flumen::edge
