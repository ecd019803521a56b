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

}  // namespace

void prepare_filter(const Stage& stage, double width, System& system) {
    const Values mass = system.mass();
    for_each_plane("filter.prepare", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        mass(stage.grid.at(cell, k)) = stage.grid.metric[cell].volume / (width * width);
    });
}

void filter_potential(const Stage& stage, System& system) {
    const Values mass = system.mass();
    for_each_plane("filter.assemble", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = stage.grid.at(cell, k);
        stage.work[work::unknown](place) = stage.star[field::potential](place);
        stage.work[work::right_side](place) = mass(place) * stage.star[field::potential](place);
    });
    system.solve(stage, stage.work[work::unknown]);
}

/// Ohm's law as j = conductivity (drive - parallel gradient of the potential), and the polarisation's coefficient.
void find_ohms_law(const Stage& stage) {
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
                           stage.physics.permittivity(stage.mass_density(place), grid.metric[cell].field) / stage.h;
                   });
}

void assemble_potential(const Stage& stage, Values mass, const Grid& grid, comm::ExactSums& sums) {
    assemble(stage, mass);
    if (!grid.has_sheath()) remove_net_current(stage, mass, sums, grid.ranks());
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
            const double carried = 1 / grid.link_mean(cell, k, [&](int i) {
                return exec::reciprocal(stage.star[field::electron_temperature](i));
            });
            stage.work[work::link_temperature](place) = carried;
            stage.work[work::link_flux](place) =
                -(2.5 + Physics::thermal_force) / elementary_charge * current * carried;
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

// What the system lacks is the vorticity's change by its definition, less that by the current balance.
void find_charging(const Stage& stage, System& system) {
    const Values mass = system.mass();
    system.find_outflow(stage, stage.next[field::potential]);
    for_each_plane("potential.charging", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = stage.grid.at(cell, k);
        const double lacking = stage.work[work::right_side](place) - stage.work[work::image](place) -
                               mass(place) * stage.next[field::potential](place);
        const double gap = stage.next[field::vorticity](place) - stage.star[field::vorticity](place);
        stage.work[work::vorticity_gap](place) = gap;
        stage.work[work::charging](place) = gap / stage.h - lacking / stage.grid.metric[cell].volume;
        stage.next[field::vorticity](place) = stage.star[field::vorticity](place);
    });
}

}  // namespace flumen::edge
