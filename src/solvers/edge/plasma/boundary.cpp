// Every boundary condition is a flux through a face of the plasma, whichever way that face points. The current through
// a face is all of it, so no vorticity crosses one.
#include "linalg/krylov/sum_over.hpp"
#include "linalg/planes/for_each_plane.hpp"
#include "solvers/edge/plasma/terms.hpp"

namespace flumen::edge {
namespace {

FLUMEN_INLINE bool is_sheath(const Face& face, const Boundary& boundary) {
    return boundary.kind == beyond::wall && face.parallel_area != 0;
}

FLUMEN_INLINE Primitives extrapolated(const Stage& stage, const Face& face, int k) {
    const Primitives near = stage.star.primitives(stage.grid.at(face.cells[0], k));
    const Primitives far = stage.star.primitives(stage.grid.at(face.far[0], k));
    return {bounded(near.n, (near.n - far.n) / 2), near.u + bounded_flow(stage.physics, near.ti, (near.u - far.u) / 2),
            bounded(near.ti, (near.ti - far.ti) / 2), bounded(near.te, (near.te - far.te) / 2)};
}

/// The Bohm-Chodura condition: with the drifts, the flow leaves at least at the sound speed. WallPotential keeps the
/// ExB drift within that speed; the limit here is for the magnetic drift and for cold filaments.
FLUMEN_INLINE Fluxes through_sheath(const Physics& physics, const Primitives& gas, double cell_velocity,
                                    const Opening& opening) {
    const double area = std::abs(opening.parallel);
    const double outward = opening.parallel > 0 ? 1 : -1;
    const double sound_speed = physics.sound_speed(gas.ti, gas.te);
    const double drift = larger(opening.exb + gas.ti * opening.curvature, -sound_speed * area);
    const double speed = larger(outward * gas.u, larger(sound_speed - drift / area, 0.0));
    Fluxes flux;
    flux.particles = gas.n * (speed * area + drift);
    flux.momentum = flux.particles * outward * speed + gas.pressure() * opening.parallel / physics.mass;
    // The electrons' pressure does its share of the acceleration that the last cell does not resolve.
    const double gain = speed - outward * cell_velocity;
    flux.electron_energy = flux.particles * 0.5 * physics.mass * gain * gain * gas.te / (gas.ti + gas.te);
    flux.ion_energy = flux.particles * (physics.ion_transmission * gas.ti + 0.5 * physics.mass * speed * speed) -
                      flux.electron_energy;
    flux.electron_pressure = gas.n * gas.te * opening.parallel;
    flux.speed = (speed + 1.5 * sound_speed) * area + 2.5 * std::abs(drift);
    return flux;
}

/// The profiles fall off with the decay length, and the magnetic drifts carry the cell's own values. Where the ions'
/// would bring more out of the wall than diffuses into it, as many more leave.
FLUMEN_INLINE Fluxes along_wall(const Physics& physics, const Primitives& gas, double curvature,
                                const Transport& transport, double area) {
    const double decay = area / physics.decay_length;
    const double diffusing = transport.particles * decay;
    const double drifting = larger(gas.ti * curvature, -diffusing);
    const double leaving = diffusing + (drifting - gas.ti * curvature);
    Fluxes flux;
    flux.particles = gas.n * (diffusing + drifting);
    flux.momentum = gas.u * (flux.particles + gas.n * transport.momentum * decay);
    flux.ion_energy =
        physics.ion_energy(flux.particles, gas.u, gas.ti) + gas.n * gas.ti * (drifting + transport.ion_heat * decay);
    flux.electron_energy =
        gas.n * gas.te * (1.5 * leaving - 2.5 * gas.te * curvature + transport.electron_heat * decay);
    flux.speed = leaving + (transport.electron_heat + transport.ion_heat + transport.momentum) * decay;
    return flux;
}

FLUMEN_INLINE Drifting drifting_ions(const Physics& physics, const Primitives& gas) {
    return {gas.n * gas.ti, gas.ti * (physics.ion_energy(gas.n, gas.u, gas.ti) + gas.n * gas.ti)};
}
FLUMEN_INLINE Drifting drifting_electrons(const Primitives& gas) {
    return {gas.n * gas.te, 2.5 * gas.n * gas.te * gas.te};
}

/// The magnetic drifts take each cell's own plasma into the core, and bring the mean of that back on the other side.
/// So they add no particles, heat or charge. `pressure` gets that of the drifting plasma.
FLUMEN_INLINE Fluxes from_core(const Stage& stage, const Primitives& gas, double curvature, const Transport& transport,
                               const Boundary& boundary, double& pressure) {
    const CoreBoundary& core = stage.core;
    const double conductance = boundary.area / boundary.distance;
    const double diffusing = core.fixed.n > 0 ? transport.particles * conductance * (gas.n - core.fixed.n)
                                              : -core.particles * boundary.core_share;
    const auto heat = [&](double inside, double fixed, double diffusivity, double power) {
        return fixed > 0 ? 1.5 * fixed * diffusing + gas.n * diffusivity * conductance * (inside - fixed)
                         : -power * boundary.core_share;
    };
    const Drifting ions = curvature < 0 && core.ions.particles > 0 ? core.ions : drifting_ions(stage.physics, gas);
    const Drifting electrons = curvature > 0 && core.electrons.particles > 0 ? core.electrons : drifting_electrons(gas);
    pressure = ions.particles + electrons.particles;
    Fluxes flux;
    flux.particles = diffusing + ions.particles * curvature;
    flux.momentum = gas.u * ions.particles * larger(curvature, 0.0);
    flux.ion_energy = heat(gas.ti, core.fixed.ti, transport.ion_heat, core.ion_power) + ions.energy * curvature;
    flux.electron_energy =
        heat(gas.te, core.fixed.te, transport.electron_heat, core.electron_power) - electrons.energy * curvature;
    if (core.fixed.n + core.fixed.ti + core.fixed.te > 0)
        flux.speed = conductance * larger(transport.particles, larger(transport.ion_heat, transport.electron_heat));
    return flux;
}

/// The atoms have the ions' temperature, so a fast one gives the ions beside the wall all that it has beyond the energy
/// of a slow one. `drop` is the potential that the ions fell through.
FLUMEN_INLINE void reflect(const Stage& stage, const Boundary& boundary, int place, double drop) {
    const double ions = stage.flux[flux::particles](place);
    const double kept = boundary.reflected_energy * (stage.flux[flux::ion_energy](place) + ions * drop);
    const double returned = boundary.reflection * larger(kept - ions * stage.physics.neutral_energy, 0.0);
    stage.flux[flux::reflected_energy](place) = returned;
    stage.flux[flux::ion_energy](place) -= returned;
}

}  // namespace

void average_at_core(Stage& stage, comm::ExactSums& sums, const comm::Communicator& ranks) {
    constexpr int per_species = 3;
    const auto totals = sums.start(2 * per_species + 1);
    for (int which = 0; which <= 2 * per_species; ++which)
        linalg::sum_over(
            "core.average", stage.grid.boundary_faces * stage.grid.planes, totals, which, [=] FLUMEN_DEVICE(int i) {
                const GridView& grid = stage.grid;
                const Boundary& boundary = grid.boundaries[i / grid.planes];
                const Face& face = grid.faces[grid.inner_faces + i / grid.planes];
                const int cell = grid.at(face.cells[0], i % grid.planes);
                if (boundary.kind != beyond::core) return 0.0;
                if (which == 2 * per_species) return boundary.core_share * stage.star[field::potential](cell);
                const bool of_ions = which < per_species;
                const Primitives gas = stage.star.primitives(cell);
                const Drifting own = of_ions ? drifting_ions(stage.physics, gas) : drifting_electrons(gas);
                const double carried[per_species] = {1, own.particles, own.energy};
                return larger(of_ions ? face.curvature : -face.curvature, 0.0) * carried[which % per_species];
            });
    const auto found = sums.finish(ranks);
    const auto mean = [](const double* of) { return of[0] > 0 ? Drifting{of[1] / of[0], of[2] / of[0]} : Drifting{}; };
    stage.core.ions = mean(found.data());
    stage.core.electrons = mean(found.data() + per_species);
    stage.core.mean_potential = found[2 * per_species];
}

void find_boundary_fluxes(const Stage& stage) {
    linalg::for_each_plane(
        "boundary.fluxes", stage.grid.boundary_faces, stage.grid.planes, [=] FLUMEN_DEVICE(int n, int k) {
            const GridView& grid = stage.grid;
            const Face& face = grid.faces[grid.inner_faces + n];
            const Boundary& boundary = grid.boundaries[n];
            const int cell = grid.at(face.cells[0], k);
            const int place = grid.at(grid.inner_faces + n, k);
            const Primitives gas = stage.star.primitives(cell);
            const Opening opening = stage.opening(face, k);
            Fluxes flux;
            double drifting_pressure = 0;
            if (is_sheath(face, boundary)) {
                flux = through_sheath(stage.physics, extrapolated(stage, face, k), gas.u, opening);
            } else if (boundary.kind == beyond::wall) {
                flux = along_wall(stage.physics, gas, opening.curvature, face.transport, boundary.area);
                drifting_pressure = gas.pressure();
            } else {
                if (boundary.kind == beyond::core)
                    flux = from_core(stage, gas, opening.curvature, face.transport, boundary, drifting_pressure);
                // Along the field it reflects: the flow towards it raises the pressure as a sound wave would.
                const double impedance = gas.n * stage.physics.sound_speed(gas.ti, gas.te) * std::abs(opening.parallel);
                flux.momentum += gas.pressure() * opening.parallel / stage.physics.mass + impedance * gas.u;
                flux.electron_pressure = gas.n * gas.te * opening.parallel;
            }
            stage.store(flux, place);
            stage.flux[flux::exb](place) = opening.exb;
            stage.flux[flux::current](place) = elementary_charge * drifting_pressure * opening.curvature;
        });
}

/// The electrons' part comes after the potential, on which their flux and the sheath's drop depend.
void find_sheath_heat(const Stage& stage) {
    linalg::for_each_plane(
        "boundary.heat", stage.grid.boundary_faces, stage.grid.planes, [=] FLUMEN_DEVICE(int n, int k) {
            const GridView& grid = stage.grid;
            const Physics& physics = stage.physics;
            const Face& face = grid.faces[grid.inner_faces + n];
            const int place = grid.at(grid.inner_faces + n, k);
            const double potential = stage.next[field::potential](grid.at(face.cells[0], k));
            const Boundary& boundary = grid.boundaries[n];
            if (boundary.kind != beyond::wall) return;
            stage.flux[flux::field_energy](place) = potential * stage.flux[flux::current](place) / elementary_charge;
            if (!is_sheath(face, boundary)) return reflect(stage, boundary, place, 0);
            const Primitives gas = extrapolated(stage, face, k);
            const double electrons =
                stage.flux[flux::particles](place) - stage.flux[flux::current](place) / elementary_charge;
            const double floating = physics.sheath_drop(gas.ti, gas.te) * gas.te;
            // Fewer than 1% of the electrons pass a higher drop, and what the linearised current adds are none.
            const double drop = physics.currents ? larger(smaller(potential, floating + 5 * gas.te), 0.0) : floating;
            const double energy =
                physics.electron_transmission > 0 ? physics.electron_transmission * gas.te : 2 * gas.te + drop;
            stage.flux[flux::electron_energy](place) += larger(electrons, 0.0) * energy;
            reflect(stage, boundary, place, drop);
        });
}

}  // namespace flumen::edge
