#include "solvers/edge/magnetic/flutter.hpp"

#include <set>

#include "linalg/planes/for_each_plane.hpp"

namespace flumen::edge {
namespace {

using linalg::for_each_plane;

struct Bending {
    const double* openings;

    /// Sums `term(the perturbation's flux outwards, the neighbour's place)` over a cell's sides, over its volume.
    template <class Term>
    FLUMEN_INLINE double over_sides(const GridView& grid, int cell, int k, const Term& term) const {
        const CellMetric& metric = grid.metric[cell];
        double sum = 0;
        FLUMEN_UNROLL
        for (int s = 0; s < side::count; ++s)
            sum += term(metric.outward[s] * openings[grid.at(metric.faces[s], k)], grid.at(metric.neighbours[s], k));
        return sum / metric.volume;
    }
    FLUMEN_INLINE double gradient(const GridView& grid, int cell, int k, Values x) const {
        const double own = x(grid.at(cell, k));
        return over_sides(grid, cell, k, [&](double opening, int other) { return 0.5 * opening * (x(other) - own); });
    }
};

}  // namespace

Flutter::Flutter(const Grid& grid) : grid_(grid), scratch_(std::vector<exec::FieldInfo>(2)) {
    std::set<int> nodes;
    for (const Cell& cell : grid.mesh().cells)
        for (int s = 0; s < side::count; ++s)
            for (int end = 0; end < 2 && cell.neighbours[s] < 0 && cell.neighbours[s] != beyond::nothing; ++end)
                if (const auto own = grid.node_numbers().find(cell.end(s, end).node); own != grid.node_numbers().end())
                    nodes.insert(own->second);
    boundary_nodes_.upload(std::vector<int>(nodes.begin(), nodes.end()));
    openings_.assign_bytes(static_cast<std::size_t>(grid.view().toroidal_face(0)) * grid.view().planes, 0);
    scratch_.reserve(larger(grid.layout().size_with_ghosts(), 1));
    scratch_.set_to_zero();
}

// As the E x B drift is the curl of the potential at the nodes, whose array this borrows before that is found.
void Flutter::bend_field(const Stage& whole) {
    const GridView grid = whole.grid;
    const Fields scratch{scratch_.view()};
    const Values on_links = whole.star[field::vector_potential];
    for_each_plane("flutter.cells", grid.cells, grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        scratch[0](grid.at(cell, k)) = grid.link_share(cell, k, on_links) / grid.metric[cell].volume;
    });
    exec::for_each("flutter.mean", grid.cells, [=] FLUMEN_DEVICE(int cell) {
        double sum = 0;
        for (int k = 0; k < grid.planes; ++k) sum += scratch[0](grid.at(cell, k));
        scratch[1](cell) = sum / grid.planes;
    });
    for_each_plane("flutter.ripple", grid.cells, grid.planes,
                   [=] FLUMEN_DEVICE(int cell, int k) { scratch[0](grid.at(cell, k)) -= scratch[1](cell); });
    grid_.layout().exchange(scratch[0].data);
    Stage grounded = whole;
    grounded.core.mean_potential = 0;
    find_node_potentials(grounded, scratch[0]);
    const Values nodes = whole.node_potential;
    const int* boundary = boundary_nodes_.data();
    for_each_plane("flutter.ground", boundary_nodes_.count(), grid.planes,
                   [=] FLUMEN_DEVICE(int n, int k) { nodes(grid.at(boundary[n], k)) = 0; });
    double* openings = openings_.data();
    for_each_plane("flutter.faces", grid.inner_faces, grid.planes,
                   [=] FLUMEN_DEVICE(int f, int k) { openings[grid.at(f, k)] = -whole.opening(grid.faces[f], k).exb; });
}

void Flutter::carry(const Stage& ion) const {
    const double* openings = openings_.data();
    for_each_plane("flutter.carry", ion.grid.inner_faces, ion.grid.planes, [=] FLUMEN_DEVICE(int f, int k) {
        const int place = ion.grid.at(f, k);
        const double half = 0.5 * openings[place];
        FLUMEN_UNROLL
        for (int n = 0; n < 2; ++n) {
            const Primitives gas = ion.star.primitives(ion.grid.at(ion.grid.faces[f].cells[n], k));
            const double particles = half * gas.n * gas.u;
            ion.flux[flux::particles](place) += particles;
            ion.flux[flux::momentum](place) += particles * gas.u + half * gas.pressure() / ion.physics.mass;
            ion.flux[flux::ion_energy](place) += ion.physics.ion_energy(particles, gas.u, gas.ti) + particles * gas.ti;
            ion.flux[flux::electron_energy](place) += 2.5 * particles * gas.te;
            ion.flux[flux::electron_pressure](place) += half * gas.n * gas.te;
        }
    });
}

// Alfven waves and the electrons' heat now cross the faces, explicitly, and so limit the step.
void Flutter::carry_current(const Stage& whole) const {
    const GridView grid = whole.grid;
    const Values current = Fields{scratch_.view()}[0];
    for_each_plane("flutter.cell_current", grid.cells, grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        current(grid.at(cell, k)) = grid.link_share(cell, k, whole.star[field::current]) / grid.metric[cell].volume;
    });
    grid_.layout().exchange(current.data);
    const double* openings = openings_.data();
    for_each_plane("flutter.current", grid.inner_faces, grid.planes, [=] FLUMEN_DEVICE(int f, int k) {
        const Physics& physics = whole.physics;
        const int place = grid.at(f, k);
        const CellMetric& metric = grid.metric[grid.faces[f].cells[0]];
        const int a = grid.at(grid.faces[f].cells[0], k);
        const int b = grid.at(grid.faces[f].cells[1], k);
        const Values te = whole.star[field::electron_temperature];
        const double through = 0.5 * openings[place] * (current(a) + current(b));
        whole.flux[flux::current](place) += through;
        // The first ion's, in a mixture.
        whole.flux[(physics.is_mixed ? flux::count : 0) + flux::electron_energy](place) -=
            (2.5 + Physics::thermal_force) / elementary_charge * through * 2 * te(a) * te(b) / (te(a) + te(b));
        const double alfven = metric.field / std::sqrt(mu_0 * elementary_charge * physics.mass * whole.mass_density(a));
        const double diffusivity = physics.holds_electron_temperature()
                                       ? 0
                                       : physics.electron_conduction(whole.work[work::electron_collisions](a)) *
                                             power_2_5(te(a)) / (1.5 * whole.star[field::density](a));
        const double opening = std::abs(openings[place]);
        whole.flux[flux::speed](place) += opening * (alfven + 2 * diffusivity * opening / metric.volume);
    });
}

void Flutter::amend_ohms_law(const Stage& whole, Values extra_field) const {
    const GridView grid = whole.grid;
    const Fields scratch{scratch_.view()};
    const Bending bending{openings_.data()};
    for_each_plane("flutter.gradients", grid.cells, grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const auto along = [&](int which) { return bending.gradient(grid, cell, k, whole.star[which]); };
        const Primitives gas = whole.star.primitives(grid.at(cell, k));
        scratch[0](grid.at(cell, k)) = -along(field::potential);
        scratch[1](grid.at(cell, k)) =
            gas.te / gas.n * along(field::density) + (1 + Physics::thermal_force) * along(field::electron_temperature);
    });
    grid_.layout().exchange(scratch.view);
    for_each_plane("flutter.ohm", grid.cells_with_ghosts, grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const double field = extra_field(grid.at(cell, k)) = grid.link_mean(cell, k, scratch[0]);
        whole.work[work::link_flux](grid.at(cell, k)) += field + grid.link_mean(cell, k, scratch[1]);
    });
}

// The flux follows the whole gradient, along the whole field. The implicit solve has the unperturbed part of both.
void Flutter::conduct_heat(const Stage& stage, int which) const {
    const GridView grid = stage.grid;
    const Fields scratch{scratch_.view()};
    const Bending bending{openings_.data()};
    const Values w = stage.work[work::unknown];
    const Values extra_flux = stage.work[work::link_flux];
    const Values whole_flux = stage.work[work::image];
    find_conductivity(stage, which);
    for_each_plane("flutter.heat_gradient", grid.cells, grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        scratch[0](grid.at(cell, k)) = bending.gradient(grid, cell, k, w);
    });
    grid_.layout().exchange(scratch[0].data);
    for_each_plane("flutter.heat_links", grid.cells_with_ghosts, grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = grid.at(cell, k);
        extra_flux(place) = -stage.link_coefficient(place) * grid.link_mean(cell, k, scratch[0]);
        whole_flux(place) = extra_flux(place) - stage.link_coefficient(place) * grid.parallel_gradient(cell, k, w);
    });
    for_each_plane("flutter.heat_cells", grid.cells, grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        scratch[1](grid.at(cell, k)) = grid.link_share(cell, k, whole_flux) / grid.metric[cell].volume;
    });
    grid_.layout().exchange(scratch[1].data);
    for_each_plane("flutter.heat", grid.cells, grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = grid.at(cell, k);
        const double lost = grid.parallel_outflow(cell, k, extra_flux) / grid.metric[cell].volume +
                            bending.over_sides(grid, cell, k, [&](double opening, int other) {
                                return 0.5 * opening * (scratch[1](place) + scratch[1](other));
                            });
        stage.next[which](place) -= stage.h * lost / (1.5 * stage.next[field::density](place));
    });
}

}  // namespace flumen::edge
