#include "solvers/amr/gravity/kick.hpp"

#include "exec/timers.hpp"
#include "solvers/amr/gravity/leaf_order.hpp"
#include "solvers/amr/hydro/measures.hpp"

namespace flumen::amr {

double kick_gas(const Mesh& mesh, const GasView& gas, const GasKick& kick, Ledger& ledger) {
    const exec::Phase phase("gravity");
    static comm::ExactSums storage;
    static exec::Array<double> by_leaf;
    const comm::ExactSumView work = storage.start(1);
    by_leaf.assign_bytes(static_cast<std::size_t>(mesh.blocks().count), 0);
    double* rates = by_leaf.data();
    const double heating = std::pow(kick.expansion, 5 - 3 * gas.gas.gamma);
    const double stretch = std::sqrt(kick.expansion);  // of B
    const bool needs_pressure = kick.finds_rate || std::fabs(heating - 1) > 1e-14;
    foreach_chunk("gravity.kick", mesh, [=] FLUMEN_DEVICE(const Chunk& chunk) {
        if (kick.only_where != nullptr && kick.only_where[chunk.leaf] == 0) return;
        const Real3 inverse_spacing = chunk.mesh.geometry.inverse_spacing(chunk.key.level);
        double gained = 0;
        double rate = 0;
        chunk.foreach_cell([&](const Cell& cell) {
            const int i = cell.index;
            const double density = gas.fields(field::density, i);
            const double before = gas.fields(field::energy, i);
            const int ordered = in_leaf_order(cell);
            const Real3 pull{kick.pull(0, ordered), kick.pull(1, ordered), kick.pull(2, ordered)};
            const Real3 momentum{gas.fields(1, i), gas.fields(2, i), gas.fields(3, i)};
            double gain = (kick.expansion - 1) * gas.magnetic_energy(i);
            FLUMEN_UNROLL
            for (int axis = 0; axis < 3; ++axis) {
                const double change = kick.dt * pull[axis];
                gain += change * (momentum[axis] + 0.5 * density * change);
                gas.fields(field::momentum + axis, i) = momentum[axis] + density * change;
            }
            for (int n = field::magnetic; n < gas.flow_count; ++n) gas.fields(n, i) *= stretch;
            gas.fields(field::energy, i) = before + gain;
            if (needs_pressure) {
                Primitive w = gas.primitive(i);
                if (std::fabs(heating - 1) > 1e-14) gain += gas.add_pressure(i, w, (heating - 1) * w.pressure());
                w[4] *= heating;
                rate = larger(rate, gas.signal_rate(i, w, inverse_spacing));
            }
            gained += gain;
        });
        if (kick.finds_rate) chunk.team.merge_max(rates + chunk.leaf, rate);
        chunk.team.merge_sum(gained, [&](double part) {
            work.add(0, part * chunk.mesh.geometry.cell_volume(chunk.key.level), chunk.team.tile);
        });
    });
    ledger.energy_added += storage.finish(mesh.ranks())[0];
    return kick.finds_rate ? largest_of_leaves(mesh, by_leaf) : 0;
}

}  // namespace flumen::amr
