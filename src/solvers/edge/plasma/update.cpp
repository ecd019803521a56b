// The parts of a step that stay within a cell: the extrapolation, the sum of the explicit terms, and the checks.
#include "linalg/planes/for_each_plane.hpp"
#include "solvers/edge/plasma/drift_terms.hpp"
#include "solvers/edge/plasma/terms.hpp"

namespace flumen::edge {
namespace {

using linalg::for_each_plane;

FLUMEN_INLINE Conserved transport(const Stage& stage, int cell, int k, const Primitives& gas) {
    const GridView& grid = stage.grid;
    const CellMetric& metric = grid.metric[cell];
    const double per_volume = 1 / metric.volume;
    const auto divergence = [&](int which) { return per_volume * grid.outflow(cell, k, stage.flux[which]); };
    const double spreading = per_volume * metric.field_divergence;
    // The electric field hands the electrons' pressure on to the ions.
    const double push = gas.u * (divergence(flux::electron_pressure) - gas.n * gas.te * spreading);
    return {-divergence(flux::particles), gas.pressure() * spreading / stage.physics.mass - divergence(flux::momentum),
            -divergence(flux::ion_energy) - push, -divergence(flux::electron_energy) + push};
}

/// The atoms are at rest. They are heated by the ions on their way, so an ionised one brings only its energy at birth.
FLUMEN_INLINE void add_reactions(const Stage& stage, Values atoms, int place, const Primitives& gas, Conserved& rates) {
    const Fields& work = stage.work;
    const double ionisation = work[work::ionisation](place);
    const double recombination = work[work::recombination](place);

    const double exchange = work[work::exchange_rate](place) * larger(atoms(place), 0.0);
    const double to_neutrals = stage.physics.ion_energy(recombination, gas.u, gas.ti) +
                               stage.physics.ion_energy(exchange, gas.u, 0) - ionisation * stage.physics.neutral_energy;
    rates.particles += ionisation - recombination;
    rates.momentum -= (recombination + exchange) * gas.u;
    rates.ion_energy -= to_neutrals;
    rates.electron_energy -=
        work[work::radiation](place) + stage.physics.ionisation_potential * (ionisation - recombination);
    work[work::power_to_neutrals](place) = to_neutrals;
}

template <bool currents, bool neutrals>
void update(const Stage& stage) {
    const Values atoms = (stage.evaluates ? stage.star : stage.next)[field::neutral_density];
    for_each_plane("update.explicit", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const Fields& work = stage.work;
        const int place = stage.grid.at(cell, k);
        const Primitives gas = stage.star.primitives(place);
        Conserved rates = transport(stage, cell, k, gas);
        if (currents) add_drift_terms(stage, cell, k, gas, rates);
        if (neutrals) add_reactions(stage, atoms, place, gas, rates);
        const double to_ions =
            1.5 * gas.n * stage.physics.exchange_rate(stage.electron_time(place)) * (gas.te - gas.ti);
        const auto advanced = [&](int conserved, double rate, int source) {
            return stage.base[conserved](place) + stage.h * (rate + work[source](place));
        };
        const double free_density = advanced(field::density, rates.particles, work::particle_source);
        const double n = stage.physics.holds_density() ? gas.n : free_density;
        const double momentum = advanced(field::momentum, rates.momentum, work::momentum_source);
        work[work::held_particles](place) = (n - free_density) / stage.h;
        stage.next[field::density](place) = n;
        stage.next[field::velocity](place) = stage.physics.holds_velocity() ? gas.u : momentum / n;
        work[work::ion_energy](place) = advanced(field::ion_energy, rates.ion_energy + to_ions, work::ion_heating);
        stage.next[field::electron_temperature](place) =
            advanced(field::electron_energy, rates.electron_energy - to_ions, work::electron_heating) / (1.5 * n);
    });
}

/// With the polarisation drift, the electrons' pressure acts on the current a step late. On scales below the sound
/// gyroradius that wave has the electrons' thermal speed, and only collisions slow it.
FLUMEN_INLINE double electron_wave_rate(const Stage& stage, int cell, int place, const Primitives& gas) {
    const Physics& physics = stage.physics;
    const CellMetric& metric = stage.grid.metric[cell];
    const double wavenumber = 2 * larger(std::abs(metric.link.rising) + std::abs(metric.link.falling),
                                         std::abs(metric.link_before.rising) + std::abs(metric.link_before.falling));
    const double stiffness = (physics.holds_electron_temperature() ? 1 : 3) * gas.te + 5.0 / 3 * gas.ti;
    const double shielding = metric.field * metric.field / (physics.mass * metric.finest_scale + 1e-300);
    const double square = wavenumber * wavenumber / electron_mass * larger(3 * stiffness - shielding, 0.0);
    const double collisions = Physics::friction / stage.electron_time(place);
    const double overshoot =
        0.5 * square / (collisions + std::sqrt(collisions * collisions + 4 * physics.inertia * square));
    // Even a resolved wave grows by (w dt)^4 / 4 in a step, where the lagged pressure outweighs the implicit field.
    // Collisions must take that away, with nu dt / 2. The rate is that of the default Courant number.
    // Braginskii's conduction keeps the electrons of such a wave at one temperature.
    const double lagged = physics.electron_conductivity > 0 ? stiffness : gas.te + 5.0 / 3 * gas.ti;
    const double field = smaller(shielding, lagged);
    const double frequency = wavenumber * std::sqrt(std::sqrt((lagged - field) * (lagged + field)) / electron_mass);
    const double ringing = physics.inertia * frequency / (2 * collisions);
    return larger(overshoot, ringing > 1 ? 0.4 * frequency * std::cbrt(ringing) : 0);
}

}  // namespace

void predict(const Stage& stage, const History& history) {
    const int rows = stage.grid.cells_with_ghosts;
    constexpr int plain_fields = field::density - field::potential;
    for_each_plane("update.extrapolate", plain_fields * rows, stage.grid.planes, [=] FLUMEN_DEVICE(int n, int k) {
        const int which = field::potential + n / rows;
        const int place = stage.grid.at(n % rows, k);
        const auto value = [&](const Fields& state) { return state[which](place); };
        const double ahead = blend(history, history.extrapolation, value);
        stage.base[which](place) = blend(history, history.base, value);
        stage.star[which](place) = ahead;
    });
    for_each_plane("update.predict", rows, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = stage.grid.at(cell, k);
        const auto ahead = [&](int which) {
            return blend(history, history.extrapolation, [&](const Fields& state) { return state[which](place); });
        };
        const auto positive = [&](int which) { return larger(ahead(which), 0.5 * history.states[0][which](place)); };
        const auto base = [&](const auto& conserved) {
            return blend(history, history.base,
                         [&](const Fields& state) { return conserved(state.primitives(place)); });
        };
        const Primitives star{positive(field::density), ahead(field::velocity), positive(field::ion_temperature),
                              positive(field::electron_temperature)};
        const Conserved conserved{
            base([](const Primitives& gas) { return gas.n; }),
            base([](const Primitives& gas) { return gas.n * gas.u; }),
            base([&](const Primitives& gas) { return stage.physics.ion_energy(gas.n, gas.u, gas.ti); }),
            base([](const Primitives& gas) { return 1.5 * gas.n * gas.te; })};
        stage.star[field::density](place) = star.n;
        stage.star[field::velocity](place) = star.u;
        stage.star[field::ion_temperature](place) = star.ti;
        stage.star[field::electron_temperature](place) = star.te;
        stage.base[field::density](place) = conserved.particles;
        stage.base[field::momentum](place) = conserved.momentum;
        stage.base[field::ion_energy](place) = conserved.ion_energy;
        stage.base[field::electron_energy](place) = conserved.electron_energy;
        stage.work[work::electron_collisions](place) = stage.physics.electron_collisions(star.n, star.te);
        stage.work[work::ion_collisions](place) = stage.physics.ion_collisions(star.n, star.ti);
    });
}

void update_explicitly(const Stage& stage) {
    if (stage.physics.currents)
        stage.physics.neutrals ? update<true, true>(stage) : update<true, false>(stage);
    else
        stage.physics.neutrals ? update<false, true>(stage) : update<false, false>(stage);
}

// The explicit update has exchanged heat at the extrapolated temperatures; this replaces that with the new ones.
void finish(const Stage& stage, Fields before, double* change) {
    for_each_plane("update.finish", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        constexpr double cold = 1;  // eV: changes count against the temperature plus this
        const Physics& physics = stage.physics;
        const int place = stage.grid.at(cell, k);
        const Primitives star = stage.star.primitives(place);
        const Primitives old = before.primitives(place);
        const Primitives gas = stage.next.primitives(place);
        const double ion_share = physics.holds_ion_temperature() ? 0 : 1;
        const double electron_share = physics.holds_electron_temperature() ? 0 : 1;
        const double coupling = stage.h * physics.exchange_rate(stage.electron_time(place));
        const double gap = electron_share * (gas.te - star.te) - ion_share * (gas.ti - star.ti);
        const double moved = coupling * gap / (1 + coupling * (ion_share + electron_share));
        const double ti = physics.holds_ion_temperature() ? old.ti : gas.ti + moved;
        const double te = physics.holds_electron_temperature() ? old.te : gas.te - moved;
        stage.next[field::ion_temperature](place) = ti;
        stage.next[field::electron_temperature](place) = te;
        stage.work[work::held_power](place) =
            1.5 * gas.n * ((1 - ion_share) * (ti - gas.ti - moved) + (1 - electron_share) * (te - gas.te + moved)) /
            stage.h;

        const double others = gas.u + stage.next[field::potential](place) + stage.next[field::neutral_density](place);
        const double largest = larger(std::abs(gas.n - old.n) / old.n, larger(std::abs(ti - old.ti) / (old.ti + cold),
                                                                              std::abs(te - old.te) / (old.te + cold)));
        const bool is_sound = (gas.n > 0) & (ti > 0) & (te > 0) & (std::abs(others) < exec::infinity);
        change[place] = is_sound ? largest : exec::infinity;
    });
}

void find_rates(const Stage& stage, double* rate) {
    for_each_plane("update.rates", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const GridView& grid = stage.grid;
        const CellMetric& metric = grid.metric[cell];
        const int place = grid.at(cell, k);
        const Primitives gas = stage.star.primitives(place);
        const auto speed = [&](int face) { return stage.flux[flux::speed](grid.at(face, k)); };
        const double crossing = larger(speed(metric.faces[side::inner]), speed(metric.faces[side::outer])) +
                                larger(speed(metric.faces[side::behind]), speed(metric.faces[side::ahead])) +
                                speed(grid.toroidal_face(cell));
        const double reactions =
            std::abs(stage.star[field::neutral_density](place)) / gas.n *
            (stage.work[work::exchange_rate](place) + 2 * stage.work[work::ionisation_loss](place) / gas.te);
        rate[place] = crossing / metric.volume + reactions;
    });
    if (stage.physics.polarisation == 0) return;
    for_each_plane("update.wave_rates", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = stage.grid.at(cell, k);
        rate[place] = larger(rate[place], electron_wave_rate(stage, cell, place, stage.star.primitives(place)));
    });
}

}  // namespace flumen::edge
