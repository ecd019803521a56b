// What the E x B compression and the currents do to the plasma in a cell.
#pragma once

#include "solvers/edge/plasma/stage.hpp"

namespace flumen::edge {

/// Per volume or, as rates, per volume and second.
struct Conserved {
    double particles;
    double momentum;
    double ion_energy;
    double electron_energy;
};

/// Where the vorticity diffuses and the ions do not follow, the electrons carry that current across the field. They
/// leave a cell at its own temperature; this is what those that come in bring beyond that.
FLUMEN_INLINE double slipping_heat(const Stage& stage, int cell, int k, double te) {
    const GridView& grid = stage.grid;
    const CellMetric& metric = grid.metric[cell];
    double sum = 0;
    FLUMEN_UNROLL
    for (int s = 0; s < side::count; ++s)
        sum += larger(-metric.outward[s] * stage.flux[flux::diffusing_charge](grid.at(metric.faces[s], k)), 0.0) *
               (stage.star[field::electron_temperature](grid.at(metric.neighbours[s], k)) - te);
    return 1.5 * sum / (elementary_charge * metric.volume);
}

/// The divergence of the polarisation drift is what the vorticity gains. Its ions bring the local flow and enthalpy.
FLUMEN_INLINE void add_drift_terms(const Stage& stage, int cell, int k, const Primitives& gas, Conserved& rates) {
    const GridView& grid = stage.grid;
    const int place = grid.at(cell, k);
    const double per_volume = 1 / grid.metric[cell].volume;
    const double expansion = per_volume * grid.sideways_outflow(cell, k, stage.flux[flux::exb]);
    const double charging = (1 / elementary_charge) *
                            ((stage.next[field::vorticity](place) - stage.base[field::vorticity](place)) / stage.h +
                             per_volume * grid.outflow(cell, k, stage.flux[flux::vorticity]));
    const double polarised = stage.physics.polarisation * charging;
    const double on_ions =
        stage.physics.ion_energy(polarised, gas.u, gas.ti) + gas.ti * (polarised - gas.n * expansion);
    // Electrons that the current brings, but that an electrode takes or the density ignores, leave no heat. Those that
    // stand in for ones that it has taken bring less than it took, or a hot cell would drive the current that heats it.
    const double ignored = charging - polarised;
    const double replacing = smaller(gas.te, 2 * grid.least_on_links(cell, k, stage.work[work::link_temperature]));
    const double taken = (ignored > 0 ? gas.te : replacing) * ignored +
                         gas.te * stage.work[work::current_source](place) / elementary_charge;
    const double on_electrons =
        gas.n * gas.te * (per_volume * grid.link_share(cell, k, stage.work[work::link_heating]) - expansion) -
        1.5 * taken + (1 - stage.physics.polarisation) * slipping_heat(stage, cell, k, gas.te);
    rates.particles += polarised;
    rates.momentum += polarised * gas.u;
    rates.ion_energy += on_ions;
    rates.electron_energy += on_electrons - per_volume * grid.parallel_outflow(cell, k, stage.work[work::link_flux]);
    stage.work[work::drift_work](place) = on_ions + on_electrons;
}

}  // namespace flumen::edge
