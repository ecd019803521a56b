// Every boundary condition is a flux through a face of the plasma, whichever way that face points.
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
    return {bounded(near.n, (near.n - far.n) / 2), near.u + (near.u - far.u) / 2,
            bounded(near.ti, (near.ti - far.ti) / 2), bounded(near.te, (near.te - far.te) / 2)};
}

/// The Bohm-Chodura condition: with the drifts, the flow leaves at least at the sound speed. The drift that it makes up
/// for is limited to that speed, or a grazing field would call for any parallel flow at all.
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

/// A drift away from the wall that is stronger than that brings the cell's own plasma with it, or it would leave a
/// vacuum.
FLUMEN_INLINE void add_backflow(const Physics& physics, const Primitives& gas, const Opening& opening, Fluxes& flux) {
    const double excess = smaller(
        opening.exb + gas.ti * opening.curvature + physics.sound_speed(gas.ti, gas.te) * std::abs(opening.parallel),
        0.0);
    flux.particles += gas.n * excess;
    flux.momentum += gas.n * excess * gas.u;
    flux.ion_energy += physics.ion_energy(gas.n * excess, gas.u, gas.ti);
    flux.electron_energy += 1.5 * gas.n * excess * gas.te;
    flux.speed -= excess;
}

/// The profiles fall off with the decay length, and the drifts carry the cell's own values either way: on a
/// staircase, what enters through such a face has mostly just left through the sheath beside it.
FLUMEN_INLINE Fluxes along_wall(const Physics& physics, const Primitives& gas, const Opening& opening,
                                const Transport& transport, double area) {
    const double decay = area / physics.decay_length;
    const double leaving = opening.exb + transport.particles * decay;
    Fluxes flux;
    flux.particles = gas.n * (leaving + gas.ti * opening.curvature);
    flux.momentum = gas.u * (flux.particles + gas.n * transport.momentum * decay);
    flux.ion_energy = physics.ion_energy(flux.particles, gas.u, gas.ti) +
                      gas.n * gas.ti * (gas.ti * opening.curvature + transport.ion_heat * decay);
    flux.electron_energy =
        gas.n * gas.te * (1.5 * leaving - 2.5 * gas.te * opening.curvature + transport.electron_heat * decay);
    flux.speed = std::abs(leaving) + (transport.electron_heat + transport.ion_heat + transport.momentum) * decay;
    return flux;
}

/// The magnetic drifts carry the ring's mean values, so that they bring no net particles, heat or charge.
FLUMEN_INLINE Fluxes from_core(const CoreBoundary& core, const Primitives& gas, double curvature,
                               const Transport& transport, const Boundary& boundary) {
    const double conductance = boundary.area / boundary.distance;
    const double diffusing = core.fixed.n > 0 ? transport.particles * conductance * (gas.n - core.fixed.n)
                                              : -core.particles * boundary.core_share;
    const auto heat = [&](double inside, double fixed, double diffusivity, double power) {
        return fixed > 0 ? 1.5 * fixed * diffusing + gas.n * diffusivity * conductance * (inside - fixed)
                         : -power * boundary.core_share;
    };
    const Primitives& mean = core.mean;
    Fluxes flux;
    flux.particles = diffusing + mean.n * mean.ti * curvature;
    flux.ion_energy =
        heat(gas.ti, core.fixed.ti, transport.ion_heat, core.ion_power) + 2.5 * mean.n * mean.ti * mean.ti * curvature;
    flux.electron_energy = heat(gas.te, core.fixed.te, transport.electron_heat, core.electron_power) -
                           2.5 * mean.n * mean.te * mean.te * curvature;
    if (core.fixed.n + core.fixed.ti + core.fixed.te > 0)
        flux.speed = conductance * larger(transport.particles, larger(transport.ion_heat, transport.electron_heat));
    return flux;
}

}  // namespace

void average_at_core(Stage& stage, comm::ExactSums& sums, const comm::Communicator& ranks) {
    const GridView grid = stage.grid;
    const auto totals = sums.start(4);
    int which = 0;
    for (const int quantity :
         {int{field::density}, int{field::ion_temperature}, int{field::electron_temperature}, int{field::potential}}) {
        const Values values = stage.star[quantity];
        linalg::sum_over("core.average", grid.boundary_faces * grid.planes, totals, which++, [=] FLUMEN_DEVICE(int i) {
            const int n = i / grid.planes;
            return grid.boundaries[n].core_share *
                   values(grid.at(grid.faces[grid.inner_faces + n].cells[0], i % grid.planes));
        });
    }
    const auto means = sums.finish(ranks);
    stage.core.mean = {means[0], 0, means[1], means[2]};
    stage.core.mean_potential = means[3];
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
            Opening opening = stage.opening(face, k);
            Fluxes flux;
            double drifting_pressure = 0;
            if (is_sheath(face, boundary)) {
                flux = through_sheath(stage.physics, extrapolated(stage, face, k), gas.u, opening);
                stage.flux[flux::sheath_ions](place) = flux.particles;
                add_backflow(stage.physics, gas, opening, flux);
            } else if (boundary.kind == beyond::wall) {
                flux = along_wall(stage.physics, gas, opening, face.transport, boundary.area);
                drifting_pressure = gas.pressure();
            } else {
                if (boundary.kind == beyond::core) {
                    flux = from_core(stage.core, gas, opening.curvature, face.transport, boundary);
                    drifting_pressure = stage.core.mean.pressure();
                }
                // Along the field it reflects: the flow towards it raises the pressure as a sound wave would.
                const double impedance = gas.n * stage.physics.sound_speed(gas.ti, gas.te) * std::abs(opening.parallel);
                flux.momentum = gas.pressure() * opening.parallel / stage.physics.mass + impedance * gas.u;
                flux.electron_pressure = gas.n * gas.te * opening.parallel;
                opening.exb = 0;
            }
            stage.store(flux, place);
            stage.flux[flux::exb](place) = opening.exb;
            stage.flux[flux::current](place) = elementary_charge * drifting_pressure * opening.curvature;
            const double outflow = boundary.kind == beyond::wall ? larger(flux.particles, 0.0) / gas.n : 0;
            stage.flux[flux::vorticity](place) = outflow * stage.star[field::vorticity](cell);
        });
}

/// The electrons' part comes after the potential, on which their flux and the sheath's drop depend.
void find_sheath_heat(const Stage& stage) {
    linalg::for_each_plane(
        "boundary.heat", stage.grid.boundary_faces, stage.grid.planes, [=] FLUMEN_DEVICE(int n, int k) {
            const GridView& grid = stage.grid;
            const Physics& physics = stage.physics;
            const Face& face = grid.faces[grid.inner_faces + n];
            if (!is_sheath(face, grid.boundaries[n])) return;
            const int place = grid.at(grid.inner_faces + n, k);
            const Primitives gas = extrapolated(stage, face, k);
            const double electrons =
                stage.flux[flux::sheath_ions](place) - stage.flux[flux::current](place) / elementary_charge;
            const double drop = physics.currents ? larger(stage.next[field::potential](grid.at(face.cells[0], k)), 0.0)
                                                 : physics.sheath_drop(gas.ti, gas.te) * gas.te;
            const double energy =
                physics.electron_transmission > 0 ? physics.electron_transmission * gas.te : 2 * gas.te + drop;
            stage.flux[flux::electron_energy](place) += larger(electrons, 0.0) * energy;
        });
}

}  // namespace flumen::edge
