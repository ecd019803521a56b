//     dn/dt = div(D grad(n T) / T) - n ne k_iz + ne ni k_rec + puff,   D = T / m (ni k_cx + ne k_iz + free streaming).
// Ionisation and charge exchange give the ions the atoms' Maxwellian. Charge exchange and recombination take f itself.
#include "solvers/gk/neutrals/neutrals.hpp"

#include "exec/timers.hpp"
#include "solvers/gk/fields/fields.hpp"
#include "solvers/gk/kinetics/maxwellian.hpp"
#include "solvers/gk/kinetics/sources.hpp"
#include "solvers/gk/mesh/for_each_point.hpp"

namespace flumen::gk {
namespace {

namespace atoms {
enum : int {
    density,
    start,  // of the step
    sum,    // of RK4
    temperature,
    ionisation,  // of an atom, in unit time
    exchange,
    recombination,  // in unit volume and time
    cooling,        // of the electrons, likewise
    pressure,       // the diffusion's unknown
    change,
    conductance,
    capacity,
    supply,
    count
};
}  // namespace atoms
static_assert(atoms::count == Neutrals::arrays);

/// What an atom adds to the diffusion's unknown.
FLUMEN_INLINE double weight_at(const GasView& gas, const PointValues& values, int index) {
    return gas.diffusivity > 0 ? 1 : values(0, atoms::temperature, index);
}

/// Calls `visit(unknown, inverse square of the spacing, is it beyond the boundary)` for each neighbour that acts.
template <class Visit>
FLUMEN_INLINE void each_neighbour(const MeshView& mesh, const GasView& gas, const PointValues& values, const Spot& at,
                                  const Visit& visit) {
    const Int4 in_ring{4, 0, 6, 2};
    for (int face = 0; face < side::count; ++face) {
        const int other = mesh.neighbour(at, face).index;
        const double per_area = 1 / (mesh.spacing[face / 2] * mesh.spacing[face / 2]);
        if ((mesh.outlets[at.table].in_plane >> in_ring[face] & 1) == 0)
            visit(values(0, atoms::pressure, other), per_area, false);
        else if (!gas.is_reflected)
            visit(values(0, atoms::density, other) * weight_at(gas, values, at.index), per_area, true);
    }
}

void pose_diffusion(const Stage& stage, const GasView& gas, const PointValues& values, const double* puff_shape,
                    double puff, double dt) {
    for_each_point("gk.atoms_pose", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
        const auto of = [&](int which) -> double& { return values(0, which, at.index); };
        const double own = of(atoms::pressure);
        double squares = 0;  // of the inverse length over which the pressure changes
        double held = 0;
        each_neighbour(stage.mesh, gas, values, at, [&](double other, double per_area, bool is_beyond) {
            const double step = (other - own) / (0.5 * (std::abs(other) + std::abs(own)) + 1e-30);
            squares += step * step * per_area / 2;
            held += is_beyond ? other * per_area : 0;
        });
        // The last term keeps the flux below the density times the thermal speed.
        const double mass = stage.phase.kinds[gas.ions].mass;
        of(atoms::conductance) = gas.diffusivity > 0
                                     ? gas.diffusivity
                                     : 1 / (mass * (of(atoms::ionisation) + of(atoms::exchange) +
                                                    std::sqrt(squares * of(atoms::temperature) / mass)));
        of(atoms::capacity) = 1 / (dt * weight_at(gas, values, at.index));
        of(atoms::supply) = of(atoms::density) / dt + of(atoms::conductance) * held +
                            (puff_shape != nullptr ? puff * puff_shape[at.index] : 0);
        of(atoms::change) = own;
    });
}

}  // namespace

Neutrals::Neutrals(const Gas& gas, const Mesh& mesh) : gas_(gas), mesh_(mesh) {
    const std::size_t size = mesh.view().size();
    values_.assign_bytes(arrays * size, 0);
    const auto set = [&](int which, const Profile& profile, bool everywhere, double least) {
        exec::upload(values()(0, which), mesh.values_of(profile.formula, profile.place, everywhere, least).data(),
                     size * sizeof(double));
    };
    set(atoms::density, gas.density, !gas.view.is_reflected, below_zero);
    if (gas.temperature) set(atoms::temperature, *gas.temperature, false, 0);
    if (gas.puff) puff_shape_.upload(unit_shape(mesh, *gas.puff_shape, below_zero));
    images_.upload(mesh.copies(false));
}

void Neutrals::react(const Stage& stage) {
    const PointValues all = values();
    const GasView gas = gas_.view;
    const atomic::HydrogenRates rates = tables_.view();
    const bool follows_ions = !gas_.temperature;
    for_each_point("gk.reactions", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
        const auto of = [&](int which) -> double& { return all(0, which, at.index); };
        const Fluid ions = Fluid::at(stage, gas.ions, at);
        const Fluid electrons = Fluid::at(stage, gas.electrons, at);
        const double volts = stage.model.temperature_unit;
        if (follows_ions) of(atoms::temperature) = ions.temperature;
        const auto impact =
            rates.with_electrons(electrons.temperature * volts, electrons.density * stage.model.density_unit);
        const double impacts = gas.rate_unit * electrons.density;
        of(atoms::ionisation) = impacts * impact.ionisation;
        of(atoms::exchange) =
            gas.rate_unit * ions.density *
            rates.charge_exchange((ions.temperature + of(atoms::temperature)) * volts / gas.mass_number);
        of(atoms::recombination) = impacts * ions.density * impact.recombination;
        of(atoms::cooling) =
            impacts / volts *
            (of(atoms::density) * impact.ionisation_loss +
             ions.density * (impact.recombination_radiation - atomic::hydrogen_potential * impact.recombination));
    });
}

void Neutrals::add(const Stage& stage, const double* f, double* g) {
    const PointValues all = values();
    const GasView gas = gas_.view;
    for (const int s : {gas.ions, gas.electrons}) {
        if (!stage.phase.species.holds(s)) continue;
        add_maxwellian("gk.krook", stage, s, f, g, book::reactions, [=] FLUMEN_DEVICE(const Spot& at) {
            const auto of = [&](int which) { return all(0, which, at.index); };
            const SpeciesView& kind = stage.phase.kinds[s];
            const Fluid own = Fluid::at(stage, s, at);
            const double ionised = of(atoms::density) * of(atoms::ionisation);
            if (s == gas.electrons) {
                // The rates of cooling already hold the energy of the electrons that recombine.
                const double energy = 1.5 * own.temperature + kind.mass / 2 * own.velocity * own.velocity;
                return Injection{own.velocity,
                                 own.temperature,
                                 ionised,
                                 0,
                                 of(atoms::recombination) * energy - of(atoms::cooling),
                                 of(atoms::recombination) / own.density};
            }
            // Atoms that are too cold for the grid get a wider shape, with the same energy.
            const double coldest = kind.coldest_temperature(stage.mesh.metrics[at.table].field);
            const double exchanged = of(atoms::density) * of(atoms::exchange);
            return Injection{0,
                             larger(of(atoms::temperature), coldest),
                             ionised + exchanged,
                             0,
                             1.5 * of(atoms::temperature) * (ionised + exchanged),
                             (exchanged + of(atoms::recombination)) / own.density};
        });
    }
}

void Neutrals::take_stage(int n, double step, double sum_step) {
    const PointValues all = values();
    for_each_point("gk.atoms_stage", mesh_.view(), mesh_.view().active, [=] FLUMEN_DEVICE(const Spot& at) {
        const auto of = [&](int which) -> double& { return all(0, which, at.index); };
        const double rate = of(atoms::recombination) - of(atoms::density) * of(atoms::ionisation);
        if (n == 0) of(atoms::start) = of(atoms::sum) = of(atoms::density);
        of(atoms::sum) += sum_step * rate;
        of(atoms::density) = n < 3 ? of(atoms::start) + step * rate : of(atoms::sum);
    });
}

void Neutrals::diffuse(const Stage& stage, PlaneSolver& solver, double time, double dt) {
    const exec::Phase timer("neutrals");
    const PointValues all = values();
    const GasView gas = gas_.view;
    const double middle = time + dt / 2;
    const double puff = gas_.puff ? gas_.puff->formula(&middle) * gas_.puff_unit : 0;
    if (!(puff >= 0 && std::isfinite(puff))) throw RunError("{} is {}", gas_.puff->place, puff);
    for_each_point("gk.atoms_pressure", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
        all(0, atoms::pressure, at.index) = all(0, atoms::density, at.index) * weight_at(gas, all, at.index);
    });
    copy_values(images_, all(0, atoms::pressure));
    pose_diffusion(stage, gas, all, puff_shape_.data(), puff, dt);
    solver
        .solve({.c = all(0, atoms::conductance),
                .mass = all(0, atoms::capacity),
                .source = all(0, atoms::supply),
                .is_closed = gas.is_reflected,
                .finds_change = true},
               all(0, atoms::change))
        .require("the neutrals");

    const auto sums = sums_.start(terms);
    integrate("gk.atoms_reacted", stage.mesh, sums, reactions, [=] FLUMEN_DEVICE(const Spot& at) {
        return all(0, atoms::sum, at.index) - all(0, atoms::start, at.index);
    });
    integrate("gk.atoms_lost", stage.mesh, sums, boundary, [=] FLUMEN_DEVICE(const Spot& at) {
        const double own = all(0, atoms::pressure, at.index) + all(0, atoms::change, at.index);
        double lost = 0;
        each_neighbour(stage.mesh, gas, all, at, [&](double other, double per_area, bool is_beyond) {
            lost += is_beyond ? (own - other) * per_area : 0;
        });
        return dt * all(0, atoms::conductance, at.index) * lost;
    });
    for_each_point("gk.atoms_diffuse", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
        all(0, atoms::density, at.index) += all(0, atoms::change, at.index) / weight_at(gas, all, at.index);
    });
    const auto totals = sums_.finish(mesh_.split().same_velocities());
    books_[source] += dt * puff;
    for (const int term : {reactions, boundary}) books_[term] += totals[term];
}

double Neutrals::fastest_rate(const Stage& stage) {
    react(stage);
    fastest_.assign_bytes(1, 0);
    double* fastest = fastest_.data();
    const PointValues all = values();
    const GasView gas = gas_.view;
    for_each_point("gk.reaction_limit", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
        const auto of = [&](int which) { return std::abs(all(0, which, at.index)); };
        const Fluid electrons = Fluid::at(stage, gas.electrons, at);
        const double on_ions =
            (of(atoms::density) * (of(atoms::ionisation) + of(atoms::exchange)) + of(atoms::recombination)) /
            stage.moments(gas.ions, moment::density, at.index);
        const double cooling = of(atoms::cooling) / (1.5 * electrons.density * electrons.temperature);
        exec::atomic_max(fastest, larger(of(atoms::ionisation) + on_ions, cooling));
    });
    return mesh_.split().ranks().max(fastest_.fetch(0));
}

void Neutrals::save(io::CheckpointWriter& checkpoint) const {
    std::vector<double> own(mesh_.view().size());
    exec::download(own.data(), density(), own.size() * sizeof(double));
    checkpoint.write("neutrals", "n0", mesh_.box(1, true), own.data());
    checkpoint.write("neutral_books", "puffed, gained by reactions, lost to the boundary",
                     io::Box::rows(1, 0, mesh_.split().ranks().is_root() ? 1 : 0, terms), books_.data());
}

void Neutrals::resume(const io::CheckpointReader& checkpoint) {
    std::vector<double> own(mesh_.view().size());
    checkpoint.read("neutrals", mesh_.box(1, false), own.data());
    exec::upload(density(), own.data(), own.size() * sizeof(double));
    checkpoint.read("neutral_books", io::Box::rows(1, 0, 1, terms), books_.data());
}

}  // namespace flumen::gk
