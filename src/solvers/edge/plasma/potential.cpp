// The current balance, for the potential: the vorticity changes as the parallel and diamagnetic currents diverge.
#include "linalg/krylov/sum_over.hpp"
#include "linalg/planes/for_each_plane.hpp"
#include "solvers/edge/plasma/terms.hpp"

namespace flumen::edge {
namespace {

using linalg::for_each_plane;

/// The current into a sheath, as a straight line through the extrapolated potential.
struct SheathCurrent {
    double at_zero;
    double slope;

    FLUMEN_INLINE SheathCurrent(const Stage& stage, int place, double ions) {
        const Primitives gas = stage.star.primitives(place);
        const double potential = stage.star[field::potential](place);
        // The electrons' flux saturates when the sheath's drop is gone.
        const double ratio = std::exp(stage.physics.sheath_drop(gas.ti, gas.te) - larger(potential, 0.0) / gas.te);
        // Towards the ions' saturation the slope fades, and the next potential could overshoot. A capacitance that
        // vanishes with the step makes up for it; a slope about the extrapolated potential would feed oscillations.
        const double conductance = elementary_charge * ions / gas.te;
        const double lacking = larger(1 - ratio, 0.0);
        slope = conductance * (ratio + lacking);
        at_zero = conductance * (gas.te * (1 - ratio) - ratio * larger(potential, 0.0) -
                                 lacking * stage.base[field::potential](place));
    }

    FLUMEN_INLINE double operator()(double potential) const { return at_zero + slope * potential; }
};

/// The vorticity rides on the ions' flux, upwind. `places` are four cells in a row.
FLUMEN_INLINE double carry_vorticity(const Stage& stage, const int (&places)[4], double volume_flux) {
    const Values vorticity = stage.star[field::vorticity];
    const double values[4] = {vorticity(places[0]), vorticity(places[1]), vorticity(places[2]), vorticity(places[3])};
    const bool forward = volume_flux > 0;
    const double near = forward ? values[1] : values[2];
    const double behind = near - (forward ? values[0] : values[3]);
    const double ahead = (forward ? values[2] : values[1]) - near;
    return volume_flux * (near + weno_step(behind, ahead, 10 * near));
}

/// Ohm's law as j = conductivity (drive - parallel gradient of the potential), and the polarisation's coefficient.
void find_coefficients(const Stage& stage) {
    for_each_plane("potential.ohm", stage.grid.cells_with_ghosts, stage.grid.planes,
                   [=] FLUMEN_DEVICE(int cell, int k) {
                       const GridView& grid = stage.grid;
                       const int place = grid.at(cell, k);
                       const Values density = stage.star[field::density];
                       const Values temperature = stage.star[field::electron_temperature];
                       const double n = grid.link_mean(cell, k, density);
                       const double te = grid.link_mean(cell, k, temperature);
                       const double collision_rate =
                           Physics::friction * n /
                           (grid.link_mean(cell, k, stage.work[work::electron_collisions]) * power_1_5(te));
                       const double inertia = electron_mass / (elementary_charge * n);
                       const double acceleration = stage.physics.inertia / stage.h;
                       stage.link_coefficient(place) = 1 / (inertia * (collision_rate + acceleration));
                       stage.work[work::link_flux](place) =
                           te / n * grid.parallel_gradient(cell, k, density) +
                           (1 + Physics::thermal_force) * grid.parallel_gradient(cell, k, temperature) +
                           inertia * acceleration * stage.base[field::current](place);
                       stage.cell_coefficient(place) =
                           stage.physics.permittivity(density(place), grid.metric[cell].field) / stage.h;
                   });
}

/// Calls `use(place of the face, its current)` for each sheath of each cell.
template <class Use>
void for_each_sheath(const char* name, const Stage& stage, const Use& use) {
    for_each_plane(name, stage.grid.edge_cells, stage.grid.planes, [=] FLUMEN_DEVICE(int n, int k) {
        const GridView& grid = stage.grid;
        const int cell = grid.edge_cell[n];
        for (int s = 0; s < side::count; ++s) {
            const int f = grid.metric[cell].faces[s];
            if (grid.is_boundary(f) && grid.boundaries[f - grid.inner_faces].kind == beyond::wall &&
                grid.faces[f].parallel_area != 0)
                use(grid.at(cell, k), grid.at(f, k),
                    SheathCurrent(stage, grid.at(cell, k), stage.flux[flux::particles](grid.at(f, k))));
        }
    });
}

/// A tiny capacitance to the wall holds the potential's constant part where the sheaths are too weak to.
FLUMEN_INLINE double anchor(const Stage& stage, int cell, int place) {
    const CellMetric& metric = stage.grid.metric[cell];
    const double parallel = metric.link.rising * metric.link.rising + metric.link.falling * metric.link.falling;
    return metric.volume * (1e-12 * (metric.finest_scale + metric.inverse_depth * metric.inverse_depth) *
                                stage.cell_coefficient(place) +
                            1e-14 * parallel * stage.link_coefficient(place));
}

/// With no sheath, a net current through the boundary has no way back, so it is taken out evenly.
void remove_net_current(const Stage& stage, Values mass, comm::ExactSums& sums, const comm::Communicator& ranks) {
    const int size = stage.grid.cells * stage.grid.planes;
    const Values right_side = stage.work[work::right_side];
    const Values base = stage.base[field::potential];
    const auto totals = sums.start(2);
    linalg::sum_over("potential.net", size, totals, 0,
                     [=] FLUMEN_DEVICE(int i) { return right_side(i) - mass(i) * base(i); });
    linalg::sum_over("potential.weight", size, totals, 1, [=] FLUMEN_DEVICE(int i) { return mass(i); });
    const auto found = sums.finish(ranks);
    const double shift = found[0] / found[1];
    exec::for_each("potential.shift", size, [=] FLUMEN_DEVICE(int i) { right_side(i) -= shift * mass(i); });
}

void assemble(const Stage& stage, Values mass) {
    for_each_plane("potential.assemble", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const GridView& grid = stage.grid;
        const CellMetric& metric = grid.metric[cell];
        const int place = grid.at(cell, k);
        const double stored = grid.sideways_outflow(cell, k, stage.flux[flux::pressure_gradient]) -
                              metric.volume * stage.base[field::vorticity](place);
        const double driven = grid.parallel_outflow(
            cell, k, [&](int link) { return stage.link_coefficient(link) * stage.work[work::link_flux](link); });
        mass(place) = anchor(stage, cell, place);
        stage.work[work::right_side](place) = mass(place) * stage.base[field::potential](place) + stored / stage.h +
                                              grid.outflow(cell, k, stage.flux[flux::vorticity]) -
                                              grid.sideways_outflow(cell, k, stage.flux[flux::current]) - driven +
                                              metric.volume * stage.work[work::current_source](place);
        stage.next[field::potential](place) = stage.star[field::potential](place);
    });
    const Values right_side = stage.work[work::right_side];
    for_each_sheath("potential.sheath", stage, [=] FLUMEN_DEVICE(int cell, int, const SheathCurrent& current) {
        mass(cell) += current.slope;
        right_side(cell) -= current.at_zero;
    });
    if (stage.grid.sheath_length == 0) return;
    for_each_plane("potential.closure", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = stage.grid.at(cell, k);
        const Primitives gas = stage.star.primitives(place);
        const double area = 2 * stage.grid.metric[cell].volume / stage.grid.sheath_length;
        const SheathCurrent current(stage, place, gas.n * stage.physics.sound_speed(gas.ti, gas.te) * area);
        mass(place) += current.slope;
        right_side(place) -= current.at_zero;
    });
}

/// Also leaves, on the links, the heat that the current carries and the work j E over the electrons' pressure. The heat
/// goes with the harmonic mean of the temperatures, and cells share the work as they share that pressure, so a current
/// cannot take more from a cold or thin cell than it has.
void find_currents(const Stage& stage) {
    for_each_plane(
        "potential.current", stage.grid.cells_with_ghosts, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
            const GridView& grid = stage.grid;
            const int place = grid.at(cell, k);
            const double field = -grid.parallel_gradient(cell, k, stage.next[field::potential]);
            const double current = grid.metric[cell].link.volume == 0
                                       ? 0
                                       : stage.link_coefficient(place) * (stage.work[work::link_flux](place) + field);
            stage.next[field::current](place) = current;
            stage.work[work::link_flux](place) =
                -(2.5 + Physics::thermal_force) / elementary_charge * current / grid.link_mean(cell, k, [&](int i) {
                    return exec::reciprocal(stage.star[field::electron_temperature](i));
                });
            stage.work[work::link_heating](place) =
                current * field / (elementary_charge * grid.link_mean(cell, k, [&](int i) {
                    return stage.star[field::density](i) * stage.star[field::electron_temperature](i);
                }));
        });
    const Values currents = stage.flux[flux::current];
    const Values potential = stage.next[field::potential];
    for_each_sheath("potential.sheath_current", stage,
                    [=] FLUMEN_DEVICE(int cell, int face, const SheathCurrent& current) {
                        currents(face) = current(potential(cell));
                    });
}

}  // namespace

void prepare_filter(const Stage& stage, double width, System& system) {
    const Values mass = system.mass();
    for_each_plane("filter.prepare", stage.grid.cells_with_ghosts, stage.grid.planes,
                   [=] FLUMEN_DEVICE(int cell, int k) {
                       stage.cell_coefficient(stage.grid.at(cell, k)) = width * width;
                       if (cell < stage.grid.cells) mass(stage.grid.at(cell, k)) = stage.grid.metric[cell].volume;
                   });
    system.fill(stage);
}

void filter_potential(const Stage& stage, System& system) {
    for_each_plane("filter.assemble", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = stage.grid.at(cell, k);
        stage.work[work::unknown](place) = stage.star[field::potential](place);
        stage.work[work::right_side](place) = stage.grid.metric[cell].volume * stage.star[field::potential](place);
    });
    system.solve(stage, stage.work[work::unknown]);
}

void find_current_fluxes(const Stage& stage) {
    for_each_plane("potential.sides", stage.grid.inner_faces, stage.grid.planes, [=] FLUMEN_DEVICE(int f, int k) {
        const GridView& grid = stage.grid;
        const Physics& physics = stage.physics;
        const Face& face = grid.faces[f];
        const int place = grid.at(f, k);
        const int places[4] = {grid.at(face.far[0], k), grid.at(face.cells[0], k), grid.at(face.cells[1], k),
                               grid.at(face.far[1], k)};
        const Primitives a = stage.star.primitives(places[1]);
        const Primitives b = stage.star.primitives(places[2]);
        const double curvature = physics.drifts * face.curvature;
        const double volume_flux =
            stage.flux[flux::exb](place) + ((a.u + b.u) * face.parallel_area + (a.ti + b.ti) * curvature) / 2;
        stage.flux[flux::vorticity](place) =
            carry_vorticity(stage, places, volume_flux) -
            face.transport.vorticity * grid.gradient(face, k, stage.star[field::vorticity]);
        stage.flux[flux::current](place) = elementary_charge * (a.pressure() + b.pressure()) / 2 * curvature;
        const auto ion_pressure = [&](int i) {
            return stage.star[field::density](i) * stage.star[field::ion_temperature](i);
        };
        const auto weight = [&](int n) {
            return elementary_charge * physics.mass /
                   (grid.metric[face.cells[n]].field * grid.metric[face.cells[n]].field);
        };
        stage.flux[flux::pressure_gradient](place) = grid.gradient(face, k, ion_pressure, weight(0), weight(1));
    });
    if (stage.grid.planes == 1) return;
    for_each_plane("potential.planes", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const GridView& grid = stage.grid;
        const int places[4] = {grid.at(cell, grid.before(k)), grid.at(cell, k), grid.at(cell, grid.after(k)),
                               grid.at(cell, grid.after(grid.after(k)))};
        const double speed = (stage.star[field::velocity](places[1]) + stage.star[field::velocity](places[2])) / 2;
        stage.flux[flux::vorticity](grid.at(grid.toroidal_face(cell), k)) =
            carry_vorticity(stage, places, speed * grid.metric[cell].toroidal_area);
    });
}

void solve_potential(const Stage& stage, System& system, const Grid& grid, comm::ExactSums& sums) {
    find_coefficients(stage);
    assemble(stage, system.mass());
    if (!grid.has_sheath()) remove_net_current(stage, system.mass(), sums, grid.ranks());
    system.fill(stage);
    system.solve(stage, stage.next[field::potential]);
    grid.layout().exchange(stage.next[field::potential].data);
    find_currents(stage);
    find_vorticity(stage);
}

// From its definition, and not from the current balance, in which the conductivity would magnify the solve's residual.
void find_vorticity(const Stage& stage) {
    for_each_plane("potential.vorticity", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const GridView& grid = stage.grid;
        const CellMetric& metric = grid.metric[cell];
        const auto permittivity = [&](int row) {
            return stage.physics.permittivity(stage.star[field::density](grid.at(row, k)), grid.metric[row].field);
        };
        double sum = grid.sideways_outflow(cell, k, stage.flux[flux::pressure_gradient]);
        FLUMEN_UNROLL
        for (int s = 0; s < side::count; ++s) {
            const Face& face = grid.faces[metric.faces[s]];
            sum += metric.outward[s] * grid.gradient(face, k, stage.next[field::potential], permittivity(face.cells[0]),
                                                     permittivity(face.cells[1]));
        }
        stage.next[field::vorticity](grid.at(cell, k)) = sum / metric.volume;
    });
}

}  // namespace flumen::edge
