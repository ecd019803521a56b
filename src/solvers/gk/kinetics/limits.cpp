#include "solvers/gk/kinetics/limits.hpp"

#include <algorithm>
#include <numbers>

#include "solvers/gk/blocks.hpp"
#include "solvers/gk/kinetics/lbd.hpp"
#include "solvers/gk/kinetics/motion.hpp"
#include "solvers/gk/mesh/for_each_point.hpp"

namespace flumen::gk {
namespace {

double least_wavenumber(const Mesh& mesh) {
    const Lattice& lattice = mesh.geometry().lattice;
    if (mesh.greatest_depth() > 0)
        return std::numbers::pi / (2 * mesh.greatest_depth() * std::max(lattice.spacing.r, lattice.spacing.z));
    const auto period = [](int cells, double spacing) { return cells > 1 ? cells * spacing : 0; };
    const double longest =
        std::max(period(lattice.cells[0], lattice.spacing.r), period(lattice.cells[1], lattice.spacing.z));
    return longest > 0 ? 4 / longest : exec::infinity;  // 2 pi on fine meshes, and 4 with two cells
}

FLUMEN_INLINE bool is_physical(const Fluid& fluid) {
    return fluid.density > 0 && fluid.parallel_temperature > 0 && fluid.perpendicular_temperature > 0 &&
           fluid.temperature < exec::infinity;
}

/// Whether a Maxwellian has fallen by exp(-4.5) at the ends of the grid. A few nodes in mu tell no temperature.
/// In moments, whether its series converges.
FLUMEN_INLINE bool fits_grid(const Fluid& fluid, const SpeciesView& kind, double field, const PhaseView& phase) {
    if (phase.spectrum.is_used())
        return larger(fluid.parallel_temperature, fluid.perpendicular_temperature) < 2 * reference_temperature(kind);
    return std::abs(fluid.velocity) + 3 * std::sqrt(fluid.parallel_temperature / kind.mass) < kind.most_v &&
           (phase.all_mu < 4 || 4.5 * fluid.perpendicular_temperature < kind.most_mu * field);
}

/// The frequency of the fastest wave along the field, over its wavenumber: Alfvén's or, without A, the one at
/// v_te / (k_perp rho_s).
FLUMEN_INLINE double wave_speed(const Stage& stage, const Spot& at, double wavenumber, double boltzmann_response) {
    double inertia = 0;
    double mobility = 0;
    for (int s = 0; s < stage.phase.all_species; ++s) {
        const SpeciesView& kind = stage.phase.kinds[s];
        inertia += kind.mass * stage.moments(s, moment::density, at.index);
        mobility += kind.charge * kind.charge / kind.mass * stage.moments(s, moment::density, at.index);
    }
    const double field = stage.mesh.metrics[at.table].field;
    const double screening = stage.model.delta * stage.model.delta * wavenumber * wavenumber +
                             (stage.model.solves_a ? stage.model.beta / 2 * mobility : 0);
    // Boltzmann electrons do not answer a wave that is constant on surfaces, but such a wave does not travel.
    return std::sqrt(mobility / (inertia / (field * field) * screening + boltzmann_response));
}

/// No drift wave is faster than the sound speed over twice the density's scale length.
FLUMEN_INLINE double drift_wave_frequency(const Stage& stage, const Spot& at, double boltzmann_response) {
    const double density = stage.moments(0, moment::density, at.index);
    double steepest = 0;
    for (int face = 0; face < side::count; ++face)
        if (const Spot other = stage.mesh.neighbour(at, face); stage.mesh.kinds[other.table] == kind::active)
            steepest = larger(steepest, std::abs(stage.moments(0, moment::density, other.index) / density - 1) /
                                            stage.mesh.spacing[face / 2]);
    double inertia = 0;
    double charge = 0;
    double pressure = 0;
    for (int s = 0; s < stage.phase.all_species; ++s) {
        const Fluid fluid = Fluid::at(stage, s, at);
        inertia += stage.phase.kinds[s].mass * fluid.density;
        charge += stage.phase.kinds[s].charge * fluid.density;
        pressure += fluid.density * fluid.temperature;
    }
    if (boltzmann_response > 0) pressure += charge * charge / boltzmann_response;
    return std::sqrt(pressure / inertia) * steepest / 2;
}

/// At the corners of the velocity grid.
FLUMEN_INLINE double motion_rate(const Stage& stage, const Spot& at, int s, double wave) {
    const SpeciesView& kind = stage.phase.kinds[s];
    const Metric& metric = stage.mesh.metrics[at.table];
    const Jacobian jacobian = Jacobian::of(metric, kind, stage.model.delta);
    const double step = AlongField::step_of(stage.mesh.landings[at.table].length);
    const double induced = kind.charge / kind.mass * stage.fields(0, field::a_rate, at.index);
    double fastest = 0;
    const Spectrum& spectrum = stage.phase.spectrum;
    // In moments, the cell in v on which the derivative is as large as that of the highest.
    const double dv =
        spectrum.is_used() ? centred_bound * kind.thermal_speed / std::sqrt(1.0 * spectrum.hermite) : kind.dv;
    const double most_mu =
        spectrum.is_used() ? kind.most_mu / metric.field : stage.phase.node(s, stage.phase.all_mu - 1).mu;
    for (const double mu : {stage.phase.node(s, 0).mu, most_mu}) {
        const Motion motion = motion_of(stage.model, metric, stage.slopes[at.index], kind, mu, true);
        for (const double v : {-kind.most_v, kind.most_v}) {
            const double per_jacobian = 1 / jacobian(v);
            const double along = std::hypot(motion.speed[2](v) * per_jacobian, wave) / step;
            const double across = std::abs(motion.speed[0](v)) / stage.mesh.spacing[0] +
                                  std::abs(motion.speed[1](v)) / stage.mesh.spacing[1];
            const double rate = along + across * per_jacobian + std::abs(motion.push(v) * per_jacobian - induced) / dv;
            fastest = rate <= fastest ? fastest : rate;  // keeps a NaN
        }
    }
    const Damping damping = Damping::at(stage, at, kind);
    // The damping along the field peaks at another wavelength than the motion, so only a part of it adds.
    return centred_bound * fastest + 32 * damping.plane + 8 * damping.buffer + 16 * damping.v +
           0.45 * stage.model.along_damping * stage.model.along_damping * kind.most_v / step;
}

FLUMEN_INLINE double collision_stiffness(const Stage& stage, const Spot& at, int s) {
    const double rate = stage.frictions(s, friction::rate, at.index);
    if (stage.model.collisions == Collisions::bgk) return 2 * rate;
    if (const Spectrum& spectrum = stage.phase.spectrum; spectrum.is_used())
        return rate * (spectrum.hermite + 2 * spectrum.laguerre - 3);
    const SpeciesView& kind = stage.phase.kinds[s];
    const Lbd lbd = Lbd::at(stage, s, at.index);
    const double in_v =
        4 * (std::abs(lbd.diffusion) + lbd.steepness(kind) * kind.most_v * kind.most_v) / (kind.dv * kind.dv) +
        std::abs(lbd.drift) / kind.dv;
    const double in_mu =
        std::abs(lbd.diffusion) * kind.mass / stage.mesh.metrics[at.table].field * kind.mu_stiffness[0];
    return in_v + std::hypot(in_mu, rate * kind.mu_stiffness[1]) + 3 * rate;
}

}  // namespace

Limits::Limits(const Model& model, const Mesh& mesh)
    : model_(model), mesh_(mesh), longest_wave_(least_wavenumber(mesh)) {
    rates_.assign_bytes(mesh.view().size(), 0);
    wave_rates_.assign_bytes(mesh.view().size(), 0);
}

// On the scale of a cell, the derivative along the field is antisymmetric only up to the gradient of b. That makes a
// wave grow at its speed times this gradient, unless it is slow enough for the electrons' Landau damping.
void Limits::find_wave_rates(const Stage& stage, const double* boltzmann_response) {
    double* rates = wave_rates_.data();
    for_each_point("gk.wave_rates", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
        const Metric& own = stage.mesh.metrics[at.table];
        double gradient = 0;
        for (int face = 0; face < side::count; ++face) {
            const Metric& other = stage.mesh.metrics[stage.mesh.neighbour(at, face).table];
            gradient =
                larger(gradient, std::hypot(other.bx - own.bx, other.by - own.by) / stage.mesh.spacing[face / 2]);
        }
        double thermal_speed = 0;
        for (int s = 0; s < stage.phase.all_species; ++s)
            thermal_speed =
                larger(thermal_speed, std::sqrt(Fluid::at(stage, s, at).temperature / stage.phase.kinds[s].mass));
        const double shortest = std::hypot(2 / stage.mesh.spacing[0], 2 / stage.mesh.spacing[1]);
        const double speed =
            wave_speed(stage, at, shortest, boltzmann_response != nullptr ? boltzmann_response[at.index] : 0);
        rates[at.index] = gradient * larger(0.0, speed - 2 * thermal_speed);
    });
}

void Limits::raise(const Stage& stage, const double* boltzmann_response) {
    double* largest = largest_.data();
    double* rates = rates_.data();
    const double wavenumber = longest_wave_;
    const bool has_waves = model_.solves_potential;
    const bool collides = model_.coefficients.collisions != Collisions::none;
    for_each_point("gk.limits", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
        const double response = boltzmann_response != nullptr ? boltzmann_response[at.index] : 0;
        const double wave = has_waves ? wave_speed(stage, at, wavenumber, response) : 0;
        const double drift_wave = has_waves ? drift_wave_frequency(stage, at, response) : 0;
        double fastest = 0;
        for (int s = 0; s < stage.phase.all_species; ++s) {
            const double rate = motion_rate(stage, at, s, wave) + drift_wave;
            const Fluid fluid = Fluid::at(stage, s, at);
            const bool is_sound =
                rate >= 0 && is_physical(fluid) &&
                fits_grid(fluid, stage.phase.kinds[s], stage.mesh.metrics[at.table].field, stage.phase);
            fastest = larger(fastest, is_sound ? rate : exec::infinity);
            if (!collides || fastest == exec::infinity) continue;
            exec::atomic_max(largest + 1, collision_stiffness(stage, at, s));
            exec::atomic_max(largest + 2, stage.frictions(s, friction::rate, at.index));
        }
        rates[at.index] = fastest;
        exec::atomic_max(largest, fastest);
    });
}

Rates Limits::find(const Stage& stage, const double* boltzmann_response) {
    largest_.assign_bytes(3, 0);
    for (const Stage& block : blocks_of(stage, mesh_)) raise(block, boltzmann_response);
    auto found = largest_.download();
    mesh_.split().ranks().max_each(found);
    if (found[0] < exec::infinity) return {found[0], found[1], found[2]};

    const auto [rank, index] = fastest();
    const std::string where = place();
    const char* cure = "Try a finer mesh, more dissipation or a smaller time.cfl";
    std::string cause = fmt::format("the fields are not finite {}. {}", where, cure);
    for (int s = stage.phase.all_species - 1; s >= 0 && rank == mesh_.split().ranks().rank(); --s) {
        std::array<double, 4> sums{};
        for (int which = 0; which < 4; ++which)
            exec::download(&sums[which], stage.moments(s, which) + index, sizeof(double));
        const Species& species = model_.species[s];
        const SpeciesView& view = species.grids[mesh_.block_of(index)].view;
        const double field = mesh_.plane(index / stage.mesh.stride).metrics[index % stage.mesh.stride].field;
        const Fluid fluid = Fluid::of(species.mass, field, {sums[0], sums[1], sums[2], sums[3]});
        if (!is_physical(fluid))
            cause =
                fmt::format("{} have the density {:.4g} and the temperatures {:.4g} and {:.4g} {}. {}", species.name,
                            fluid.density, fluid.parallel_temperature, fluid.perpendicular_temperature, where, cure);
        else if (fits_grid(fluid, view, field, stage.phase))
            continue;
        else if (model_.spectrum.is_used())
            cause = fmt::format(
                "the moments of {} diverge {}, where their temperatures are {:.4g} and {:.4g}. Raise "
                "species.reference_temperature from {:.4g} to well above half of that, in a run --from this one",
                species.name, where, fluid.parallel_temperature, fluid.perpendicular_temperature,
                reference_temperature(view));
        else
            cause = fmt::format(
                "the velocity grid of {} is too narrow {}, where they have the velocity {:.4g} and the temperatures "
                "{:.4g} and {:.4g}. Raise species.v_max and species.mu_max, in a run --from this one",
                species.name, where, fluid.velocity, fluid.parallel_temperature, fluid.perpendicular_temperature);
    }
    throw RunError("{}", mesh_.split().ranks().broadcast(cause, rank));
}

std::pair<int, int> Limits::fastest() const {
    const auto rates = rates_.download();
    const auto own = std::ranges::max_element(rates);
    const auto all = mesh_.split().ranks().all_gather(*own);
    return {static_cast<int>(std::ranges::max_element(all) - all.begin()), static_cast<int>(own - rates.begin())};
}

std::string Limits::place() const {
    const auto [rank, index] = fastest();
    return "at " + mesh_.split().ranks().broadcast(mesh_.describe(index), rank);
}

}  // namespace flumen::gk
