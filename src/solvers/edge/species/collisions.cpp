// How a mixture's step uses the closure.
#include "linalg/planes/for_each_plane.hpp"
#include "solvers/edge/species/mixture.hpp"

namespace flumen::edge {
namespace {

using linalg::for_each_plane;

/// The mean over a cell's links.
FLUMEN_INLINE double gradient_in_cell(const GridView& grid, int cell, int k, Values x) {
    const CellMetric& metric = grid.metric[cell];
    const auto of = [&](int row) {
        return grid.parallel_gradient(row, k, x) + grid.parallel_gradient(row, grid.before(k), x);
    };
    return (metric.link.volume * of(cell) + metric.link_before.volume * of(metric.link_before.other)) /
           (2 * (metric.link.volume + metric.link_before.volume) + 1e-300);
}

/// Conduction is implicit with the conductivity for equal gradients, which is the largest. So the explicit rest, the
/// cross flux, is stable. It is limited as that is.
FLUMEN_INLINE void split_heat_flux(const MixtureView& mix, int species, int place) {
    const Physics& physics = mix.whole.physics;
    const auto found = [&](int which) { return mix.parts(species, which, place); };
    const bool is_ion = species < mix.count;
    const double mass = is_ion ? mix.ions[species].mass : electron_mass;
    const double t = found(part::temperature);
    const double conducted = found(part::conductivity) * found(part::gradient);
    const double streaming = physics.flux_limit * found(part::density) * power_1_5(t) / std::sqrt(mass);
    const double limit =
        streaming > 0 ? streaming / (streaming + larger(std::abs(conducted), std::abs(found(part::heat_flux)))) : 1;
    const bool is_replaced = (is_ion ? physics.ion_conductivity : physics.electron_conductivity) > 0;
    mix.of_species(species, shared::cross_flux)(place) = is_replaced ? 0 : limit * (found(part::heat_flux) + conducted);
    mix.of_species(species, shared::conduction)(place) =
        found(part::conductivity) * mass / (power_2_5(t) * (is_ion ? Physics::ion_heat : Physics::electron_heat));
    mix.of_species(species, shared::viscous)(place) = found(part::viscosity) / (Physics::ion_stress * power_2_5(t));
}

}  // namespace

// It is closed without a current, whose terms follow from the electrons' friction and thermal force.
void Mixture::close() const {
    const MixtureView mix = view();
    const GridView& grid = whole_.grid;
    for_each_plane("collisions.gather", grid.cells * (mix.count + 1), grid.planes, [=] FLUMEN_DEVICE(int n, int k) {
        const int species = n / mix.whole.grid.cells;
        const int cell = n % mix.whole.grid.cells;
        const int place = mix.whole.grid.at(cell, k);
        const bool is_ion = species < mix.count;
        const Fields own = is_ion ? mix.star(species) : mix.whole.star;
        const Values temperature = own[is_ion ? field::ion_temperature : field::electron_temperature];
        double flow = is_ion ? own[field::velocity](place) : 0;
        for (int a = 0; a < mix.count && !is_ion; ++a)
            flow += mix.ions[a].charge * mix.star(a)[field::density](place) * mix.star(a)[field::velocity](place) /
                    own[field::density](place);
        mix.parts(species, part::density, place) = own[field::density](place);
        mix.parts(species, part::velocity, place) = flow;
        mix.parts(species, part::temperature, place) = temperature(place);
        mix.parts(species, part::gradient, place) = gradient_in_cell(mix.whole.grid, cell, k, temperature);
    });
    closure_.close();
    for_each_plane("collisions.split", grid.cells, grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = mix.whole.grid.at(cell, k);
        const auto of_electrons = [&](int which) { return mix.parts(mix.count, which, place); };
        const auto square = [&](int a) {
            return mix.ions[a].charge * mix.ions[a].charge * mix.parts(a, part::density, place);
        };
        double squares = 0;
        double flow = 0;
        for (int a = 0; a < mix.count; ++a) {
            squares += square(a);
            flow += square(a) * mix.parts(a, part::velocity, place);
        }
        // What is left of each force is that among the ions.
        for (int a = 0; a < mix.count; ++a)
            mix.parts(a, part::force, place) += square(a) / squares * of_electrons(part::force);
        for (int species = 0; species <= mix.count; ++species) split_heat_flux(mix, species, place);
        const double friction = -of_electrons(part::electron_drag) / of_electrons(part::density);
        mix.of_all(shared::friction)(place) = friction / electron_mass;
        mix.of_all(shared::thermal_force)(place) = -of_electrons(part::thermal_force) / of_electrons(part::density);
        mix.of_all(shared::slip)(place) = friction * (of_electrons(part::velocity) - flow / squares);
    });
    grid_.layout().exchange(closed_.view());
}

void Mixture::amend_ohms_law() const {
    const MixtureView mix = view();
    for_each_plane(
        "mixture.ohm", whole_.grid.cells_with_ghosts, whole_.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
            const Stage& whole = mix.whole;
            const GridView& grid = whole.grid;
            const auto mean = [&](int which) { return grid.link_mean(cell, k, mix.of_all(which)); };
            whole.link_coefficient(grid.at(cell, k)) =
                elementary_charge * grid.link_mean(cell, k, whole.star[field::density]) /
                (electron_mass * (mean(shared::friction) + whole.physics.inertia / whole.h));
            whole.work[work::link_flux](grid.at(cell, k)) +=
                mean(shared::slip) + (mean(shared::thermal_force) - Physics::thermal_force) *
                                         grid.parallel_gradient(cell, k, whole.star[field::electron_temperature]);
        });
}

void Mixture::amend_current_heat() const {
    const MixtureView mix = view();
    for_each_plane(
        "mixture.current", whole_.grid.cells_with_ghosts, whole_.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
            const GridView& grid = mix.whole.grid;
            mix.whole.work[work::link_flux](grid.at(cell, k)) *=
                (2.5 + grid.link_mean(cell, k, mix.of_all(shared::thermal_force))) / (2.5 + Physics::thermal_force);
        });
}

// The implicit friction is that between bare Maxwellians, which is more than the closure leaves of it.
void Mixture::relax_flows() const {
    const MixtureView mix = view();
    const GridView& grid = whole_.grid;
    for_each_plane("friction.assemble", grid.cells * mix.count, grid.planes, [=] FLUMEN_DEVICE(int n, int k) {
        const int a = n / mix.whole.grid.cells;
        const int place = mix.whole.grid.at(n % mix.whole.grid.cells, k);
        const double capacity = mix.ions[a].mass * mix.next(a)[field::density](place) / mix.whole.h;
        mix.parts(a, part::capacity, place) = capacity;
        mix.parts(a, part::excess, place) =
            capacity * (mix.next(a)[field::velocity](place) - mix.parts(a, part::velocity, place)) +
            (mix.parts(a, part::force, place) - mix.foreseen_force(a, place));
    });
    closure_.relax(Closure::Relaxed::flows);
    for_each_plane("friction.update", grid.cells, grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = mix.whole.grid.at(cell, k);
        double paid = 0;
        for (int a = 0; a < mix.count; ++a) {
            const double star = mix.parts(a, part::velocity, place);
            const double relaxed = star + mix.parts(a, part::excess, place);
            double& u = mix.next(a)[field::velocity](place);
            const double gained = mix.whole.h * mix.parts(a, part::capacity, place) * (relaxed - u) * star;
            u = relaxed;
            mix.work(a)[work::ion_energy](place) += gained;
            paid += gained;
        }
        mix.work(0)[work::ion_energy](place) -= paid;
    });
}

void Mixture::relax_temperatures() const {
    const MixtureView mix = view();
    const GridView& grid = whole_.grid;
    for (const bool is_solved : {false, true}) {
        if (is_solved) closure_.relax(Closure::Relaxed::temperatures);
        for_each_plane("exchange.apply", grid.cells * (mix.count + 1), grid.planes, [=] FLUMEN_DEVICE(int n, int k) {
            const int a = n / mix.whole.grid.cells;
            const int place = mix.whole.grid.at(n % mix.whole.grid.cells, k);
            const Fields next = a < mix.count ? mix.next(a) : mix.whole.next;
            double& t = next[a < mix.count ? field::ion_temperature : field::electron_temperature](place);
            const double star = mix.parts(a, part::temperature, place);
            if (is_solved) {
                t = star + mix.parts(a, part::excess, place);
                return;
            }
            const double capacity = 1.5 * next[field::density](place) / mix.whole.h;
            mix.parts(a, part::capacity, place) = capacity;
            mix.parts(a, part::excess, place) =
                capacity * (t - star) + (mix.parts(a, part::heating, place) - mix.foreseen_heating(a, place));
        });
    }
}

}  // namespace flumen::edge
