#include "solvers/edge/species/mixture.hpp"

#include "linalg/planes/for_each_plane.hpp"
#include "solvers/edge/plasma/drift_terms.hpp"

namespace flumen::edge {
namespace {

using linalg::for_each_plane;

/// Sets the whole plasma's fields of a state. Returns its mass density and that times the mean of T / Z.
FLUMEN_INLINE Vec<double, 2> add_up(const MixtureView& mix, const Fields& state, int place) {
    double electrons = 0;
    double pressure = 0;
    double momentum = 0;
    Vec<double, 2> inertia{};
    for (int a = 0; a < mix.count; ++a) {
        const Primitives gas = MixtureView::of(state, a).primitives(place);
        const double mass = gas.n * (mix.ions[a].mass / mix.whole.physics.mass);
        electrons += mix.ions[a].charge * gas.n;
        pressure += gas.n * gas.ti;
        momentum += mass * gas.u;
        inertia[0] += mass;
        inertia[1] += mass * gas.ti / mix.ions[a].charge;
    }
    state[field::density](place) = electrons;
    state[field::velocity](place) = momentum / inertia[0];
    state[field::ion_temperature](place) = pressure / electrons;
    state[field::neutral_density](place) = MixtureView::of(state, 0)[field::neutral_density](place);
    return inertia;
}

/// The parallel gradient of the pressure whose fluxes are in `flux`.
FLUMEN_INLINE double pressure_gradient(const GridView& grid, int cell, int k, const Fields& flux, double pressure) {
    const CellMetric& metric = grid.metric[cell];
    return (grid.outflow(cell, k, flux[flux::electron_pressure]) - pressure * metric.field_divergence) / metric.volume;
}

// Until the end of `couple`, an ion's new velocity is its momentum, and the whole plasma's new Te the electrons'
// energy.

/// Each ion's update has pushed it by its own electrons' pressure. In truth the electric field hands on that of all the
/// electrons, and their friction, by charge; that friction is then shared back by the square of the charge.
FLUMEN_INLINE void add_electric_forces(const MixtureView& mix, int cell, int k) {
    const Stage& whole = mix.whole;
    const GridView& grid = whole.grid;
    const int place = grid.at(cell, k);
    const double per_volume = 1 / grid.metric[cell].volume;
    const Primitives all = whole.star.primitives(place);
    const double gradient = pressure_gradient(grid, cell, k, whole.flux, all.n * all.te);
    const double current = per_volume * grid.link_share(cell, k, whole.next[field::current]);
    const double friction = mix.parts(mix.count, part::force, place) -
                            mix.parts(mix.count, part::electron_drag, place) * current / (elementary_charge * all.n);
    const double expansion = per_volume * grid.sideways_outflow(cell, k, whole.flux[flux::exb]);
    const auto crossing = [&](int species) {
        const Values flux = mix.of_species(species, shared::cross_flux);
        const auto on_link = [&](int link) { return grid.link_mean(link / grid.planes, link % grid.planes, flux); };
        return per_volume * grid.parallel_outflow(cell, k, on_link);
    };
    double squares = 0;
    for (int a = 0; a < mix.count; ++a)
        squares += mix.ions[a].charge * mix.ions[a].charge * mix.star(a)[field::density](place);

    Conserved drifts{};
    if (whole.physics.currents) add_drift_terms(whole, cell, k, all, drifts);
    mix.work(0)[work::drift_work](place) = whole.work[work::drift_work](place);
    double electrons = whole.h * (drifts.electron_energy - crossing(mix.count));
    for (int a = mix.count - 1; a >= 0; --a) {
        const Ion& ion = mix.ions[a];
        const Primitives gas = mix.star(a).primitives(place);
        const Fields next = mix.next(a);
        const double share = ion.charge * gas.n / all.n;
        const double force = pressure_gradient(grid, cell, k, mix.flux(a), gas.n * gas.te) - share * gradient +
                             (share - ion.charge * ion.charge * gas.n / squares) * friction;
        // The drift terms of the whole plasma go to the first ion, less the others' own compression.
        const double compression = a > 0 ? -gas.n * gas.ti * expansion : drifts.ion_energy;
        drifts.ion_energy -= compression;
        double& n = next[field::density](place);
        electrons += 1.5 * n * next[field::electron_temperature](place) - whole.h * gas.u * force;
        next[field::velocity](place) =
            n * next[field::velocity](place) + whole.h * (force / ion.mass + (a == 0 ? drifts.momentum : 0));
        mix.work(a)[work::ion_energy](place) += whole.h * (gas.u * force + compression - crossing(a));
        if (a == 0)
            (whole.physics.holds_density() ? mix.work(0)[work::held_particles](place) : n) +=
                whole.physics.holds_density() ? -drifts.particles : whole.h * drifts.particles;
    }
    whole.next[field::electron_temperature](place) = electrons;
}

/// The charge exchanges of some atoms in a volume and a second, and what those atoms bring.
struct Exchanges {
    double count = 0;
    double mass = 0;
    double momentum = 0;
    double energy = 0;

    FLUMEN_INLINE static Exchanges of(const MixtureView& mix, int a, int place) {
        const Fields work = mix.work(a);
        const double atoms = (mix.whole.evaluates ? mix.star(a) : mix.next(a))[field::neutral_density](place);
        const double count = work[work::exchange_rate](place) * larger(atoms, 0.0);
        const double mass = count * mix.ions[a].mass;
        if (!mix.whole.physics.kinetic) return {count, mass};
        return {count, mass, mass * work[work::atom_flow](place), count * work[work::atom_energy](place)};
    }

    /// On ions of this flow and temperature. Fluid atoms have the ions' temperature.
    FLUMEN_INLINE double force(const Primitives& gas) const { return momentum - mass * gas.u; }
    FLUMEN_INLINE double power(const Primitives& gas, bool is_kinetic) const {
        return energy - 0.5 * mass * gas.u * gas.u - (is_kinetic ? 1.5 * count * gas.ti : 0);
    }
};

/// Each isotope's update has taken all that its own atoms bring, though they exchange charge with every isotope.
FLUMEN_INLINE void share_exchanges(const MixtureView& mix, int place) {
    Exchanges all;
    double ions = 0;
    for (int a = 0; a < mix.count; ++a) {
        if (mix.ions[a].step >= 0) continue;
        const Exchanges own = Exchanges::of(mix, a, place);
        all = {all.count + own.count, all.mass + own.mass, all.momentum + own.momentum, all.energy + own.energy};
        ions += mix.star(a)[field::density](place);
    }
    const bool is_kinetic = mix.whole.physics.kinetic;
    for (int a = 0; a < mix.count; ++a) {
        if (mix.ions[a].step >= 0) continue;
        const Primitives gas = mix.star(a).primitives(place);
        const Exchanges own = Exchanges::of(mix, a, place);
        const double share = gas.n / ions;
        const double power = share * all.power(gas, is_kinetic) - own.power(gas, is_kinetic);
        mix.next(a)[field::velocity](place) +=
            mix.whole.h * (share * all.force(gas) - own.force(gas)) / mix.ions[a].mass;
        mix.work(a)[work::ion_energy](place) += mix.whole.h * power;
        mix.work(a)[work::power_to_neutrals](place) -= power;
    }
}

/// Adds the floor and the foreseen collisions, whose work the first ion pays, and goes back to the primitives.
FLUMEN_INLINE void end_coupling(const MixtureView& mix, int place) {
    constexpr double seeding = 1e3;  // 1/s
    const Stage& whole = mix.whole;
    const Primitives main = mix.star(0).primitives(place);
    const double least = Mixture::floor * whole.star[field::density](place);
    double electrons = 0;
    double paid = 0;
    for (int a = mix.count - 1; a >= 0; --a) {
        const Primitives gas = mix.star(a).primitives(place);
        const Fields next = mix.next(a);
        const Fields work = mix.work(a);
        double added = whole.h * seeding * least * least / (gas.n + least);
        if (!whole.evaluates) added = larger(added, larger(0.01 * gas.n, 1e-5 * least) - next[field::density](place));
        if (a == 0 || whole.physics.holds_density()) added = 0;
        const double n = next[field::density](place) += added;
        work[work::held_particles](place) += added / whole.h;
        work[work::held_power](place) = added * mix.energy(a, main.u, main.ti) / whole.h;
        const double force = whole.physics.holds_velocity() ? 0 : mix.foreseen_force(a, place);
        const double momentum = next[field::velocity](place) + added * main.u + whole.h * force / mix.ions[a].mass;
        next[field::velocity](place) = whole.physics.holds_velocity() ? gas.u : momentum / n;
        paid += force * gas.u;
        work[work::ion_energy](place) += whole.h * (work[work::held_power](place) + mix.foreseen_heating(a, place) +
                                                    force * gas.u - (a == 0 ? paid : 0));
        electrons += mix.ions[a].charge * n;
    }
    whole.next[field::density](place) = electrons;
    double& te = whole.next[field::electron_temperature](place);
    te = (te + whole.h * mix.foreseen_heating(mix.count, place)) / (1.5 * electrons);
}

}  // namespace

Mixture::Mixture(const Model& model, const Grid& grid, Stage& whole)
    : model_(model),
      grid_(grid),
      whole_(whole),
      stages_(model.species.ions(), whole),
      closed_(std::vector<exec::FieldInfo>((model.species.ions() + 1) * shared::per_species + shared::count)),
      closure_(model.species.particles(), model.physics, grid.layout().size()) {
    closed_.reserve(larger(grid.layout().size_with_ghosts(), 1));
    closed_.set_to_zero();
    std::vector<Ion> ions;
    std::vector<double> rates;
    std::vector<atomic::Sputtering> sputtering;
    for (int steps = 0; const Species& species : model.species) {
        if (!species.is_hydrogen()) species.ladder.tabulate(rates);
        for (int charge = 1; charge <= species.element().charge; ++charge) {
            Physics& physics = stages_[ions.size()].physics;
            physics.mass = species.mass;
            physics.drifts /= charge;
            physics.currents = false;
            physics.heat_exchange = 0;
            physics.sticking = species.sticking();
            physics.neutrals = physics.neutrals && charge == 1;
            if (!species.is_hydrogen()) physics.ionisation_potential = species.element().steps[charge - 1].potential();
            ions.push_back({species.mass, static_cast<double>(charge), physics.ionisation_potential,
                            species.is_hydrogen() ? -1 : steps++});
        }
        for (const Species& other : model.species)
            sputtering.insert(sputtering.end(), other.element().charge,
                              species.binding_energy > 0
                                  ? atomic::Sputtering::of(other.element(), species.element(), species.binding_energy)
                                  : atomic::Sputtering{});
    }
    ions_.upload(ions);
    rates_.upload(rates);
    sputtering_.upload(sputtering);

    const MixtureView mix = view();
    for (int a = 0; Stage& stage : stages_) {
        stage.star = mix.star(a);
        stage.base = MixtureView::of(whole.base, a);
        stage.flux = mix.flux(a);
        stage.work = mix.work(a);
        stage.describe_one_species();
        stage.ion_conduction = mix.of_species(a, shared::conduction);
        stage.viscous_collisions = mix.of_species(a++, shared::viscous);
    }
    whole.mass_density = mix.of_all(shared::mass_density);
    whole.mass_temperature = mix.of_all(shared::mass_temperature);
    whole.electron_conduction = mix.of_species(mix.count, shared::conduction);
    follow();
}

void Mixture::follow() {
    for (int a = 0; Stage& stage : stages_) {
        stage.lagged = MixtureView::of(whole_.lagged, a);
        stage.next = MixtureView::of(whole_.next, a++);
        stage.h = whole_.h;
        stage.time = whole_.time;
        stage.evaluates = whole_.evaluates;
    }
}

void Mixture::derive(Fields state) const {
    const MixtureView mix = view();
    for_each_plane("mixture.derive", whole_.grid.cells, whole_.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = mix.whole.grid.at(cell, k);
        for (int a = 0; a < mix.count; ++a)
            MixtureView::of(state, a)[field::electron_temperature](place) =
                mix.ions[a].charge * state[field::electron_temperature](place);
        MixtureView::of(state, 0)[field::potential](place) = state[field::potential](place);
        add_up(mix, state, place);
    });
}

void Mixture::predict(const History& history) {
    follow();
    for (int a = 0; a < ions_.count(); ++a) {
        History own = history;
        for (Fields& state : own.states.items) state = MixtureView::of(state, a);
        edge::predict(stages_[a], own);
    }
    const MixtureView mix = view();
    for_each_plane("mixture.predict", whole_.grid.cells_with_ghosts, whole_.grid.planes,
                   [=] FLUMEN_DEVICE(int cell, int k) {
                       const int place = mix.whole.grid.at(cell, k);
                       const Vec<double, 2> inertia = add_up(mix, mix.whole.star, place);
                       mix.whole.mass_density(place) = inertia[0];
                       mix.whole.mass_temperature(place) = inertia[1] / inertia[0];
                   });
}

void Mixture::add_up_fluxes() const {
    const MixtureView mix = view();
    const GridView& grid = whole_.grid;
    const int faces = grid.toroidal_face(grid.planes > 1 ? grid.cells : 0);
    for_each_plane("mixture.fluxes", faces, grid.planes, [=] FLUMEN_DEVICE(int face, int k) {
        const int place = mix.whole.grid.at(face, k);
        const Fields& all = mix.whole.flux;
        const auto add = [&](int which, bool by_charge) {
            double sum = 0;
            for (int a = 0; a < mix.count; ++a) sum += mix.flux(a)[which](place) * (by_charge ? mix.ions[a].charge : 1);
            all[which](place) = sum;
        };
        add(flux::electron_pressure, false);
        double speed = 0;
        for (int a = 0; a < mix.count; ++a) speed = larger(speed, mix.flux(a)[flux::speed](place));
        all[flux::speed](place) = speed;
        all[flux::exb](place) = mix.flux(0)[flux::exb](place);
        if (!mix.whole.grid.is_boundary(face)) return;
        add(flux::particles, true);
        add(flux::current, true);
        add(flux::ion_energy, false);
        add(flux::electron_energy, false);
    });
}

void Mixture::share_sheath_heat() const {
    const MixtureView mix = view();
    for_each_plane("mixture.sheath", whole_.grid.boundary_faces, whole_.grid.planes, [=] FLUMEN_DEVICE(int n, int k) {
        const int place = mix.whole.grid.at(mix.whole.grid.inner_faces + n, k);
        const auto share = [&](int which) {
            double rest = mix.whole.flux[which](place);
            for (int a = 1; a < mix.count; ++a) rest -= mix.flux(a)[which](place);
            mix.flux(0)[which](place) = rest;
        };
        share(flux::ion_energy);
        share(flux::electron_energy);
        share(flux::field_energy);
    });
}

void Mixture::couple() const {
    const MixtureView mix = view();
    for_each_plane("mixture.forces", whole_.grid.cells, whole_.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        add_electric_forces(mix, cell, k);
        if (mix.whole.physics.neutrals) share_exchanges(mix, mix.whole.grid.at(cell, k));
    });
    climb_ladders();
    for_each_plane("mixture.couple", whole_.grid.cells, whole_.grid.planes,
                   [=] FLUMEN_DEVICE(int cell, int k) { end_coupling(mix, mix.whole.grid.at(cell, k)); });
    add_up_reactions();
}

void Mixture::finish(Fields before, double* change) const {
    relax_temperatures();
    const MixtureView mix = view();
    for_each_plane("mixture.finish", whole_.grid.cells, whole_.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        constexpr double cold = 1;  // eV
        const Stage& whole = mix.whole;
        const int place = whole.grid.at(cell, k);
        const auto hold = [&](int ion, double n, double& t, double held) {
            mix.work(ion)[work::held_power](place) += 1.5 * n * (held - t) / whole.h;
            t = held;
        };
        const Primitives old_all = before.primitives(place);
        double& te = whole.next[field::electron_temperature](place);
        if (whole.physics.holds_electron_temperature()) hold(0, whole.next[field::density](place), te, old_all.te);
        double largest = std::abs(te - old_all.te) / (old_all.te + cold);
        double others = whole.next[field::potential](place);
        bool is_sound = te > 0;
        for (int a = 0; a < mix.count; ++a) {
            const Primitives old = MixtureView::of(before, a).primitives(place);
            const double n = mix.next(a)[field::density](place);
            double& ti = mix.next(a)[field::ion_temperature](place);
            others += ti + mix.next(a)[field::velocity](place) + mix.next(a)[field::neutral_density](place);
            if (whole.physics.holds_ion_temperature()) hold(a, n, ti, old.ti);
            if (a > 0) hold(a, n, ti, larger(ti, 0.1 * smaller(old.ti, mix.next(0)[field::ion_temperature](place))));
            // A minor ion counts against a hundredth of the electrons.
            const double scale = old.n + (a > 0 ? 0.01 * old_all.n / mix.ions[a].charge : 0);
            largest =
                larger(largest, larger(std::abs(n - old.n), old.n * std::abs(ti - old.ti) / (old.ti + cold)) / scale);
            is_sound = is_sound && n > 0 && ti > 0;
        }
        change[place] = is_sound && std::abs(others) < exec::infinity ? largest : exec::infinity;
    });
    derive(whole_.next);
}

}  // namespace flumen::edge
