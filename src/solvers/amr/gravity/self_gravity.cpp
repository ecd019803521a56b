#include "solvers/amr/gravity/self_gravity.hpp"

#include <algorithm>
#include <numbers>

#include "exec/algorithms.hpp"
#include "exec/timers.hpp"
#include "solvers/amr/elliptic/octet.hpp"
#include "solvers/amr/elliptic/skins.hpp"
#include "solvers/amr/gravity/gradients.hpp"
#include "solvers/amr/gravity/leaf_order.hpp"

namespace flumen::amr {
namespace {

struct Matter {
    const double* gas;  // either may be null
    const double* particles;
    double* potential;

    Matter(const GasView& view, int particle_density, int potential_field)
        : gas(view.exists() ? &view.fields(field::density, 0) : nullptr),
          particles(particle_density >= 0 ? &view.own(particle_density, 0) : nullptr),
          potential(&view.own(potential_field, 0)) {}

    FLUMEN_KERNEL double density(int cell) const {
        return (gas != nullptr ? gas[cell] : 0) + (particles != nullptr ? particles[cell] : 0);
    }
};

/// Returns the integral of the source, and raises `largest` to its largest value.
double load_source(const Mesh& mesh, const Matter& matter, double strength, double growth, Poisson& poisson,
                   double* largest) {
    static comm::ExactSums storage;
    const comm::ExactSumView sums = storage.start(1);
    double* source = poisson.source();
    double* guess = poisson.solution();
    foreach_chunk("gravity.source", mesh, [=] FLUMEN_DEVICE(const Chunk& chunk) {
        double sum = 0;
        double most = 0;
        chunk.foreach_cell([&](const Cell& cell) {
            const double value = strength * matter.density(cell.index);
            guess[in_leaf_order(cell)] = growth * matter.potential[cell.index];
            source[in_leaf_order(cell)] = value;
            sum += value;
            most = larger(most, value);
        });
        chunk.team.merge_max(largest + chunk.leaf, most);
        chunk.team.merge_sum(sum, [&](double part) {
            sums.add(0, part * chunk.mesh.geometry.cell_volume(chunk.key.level), chunk.team.tile);
        });
    });
    return storage.finish(mesh.ranks())[0];
}

/// The integrals of an array and of its square.
std::vector<double> moments_of(const Mesh& mesh, const double* values) {
    return sum_cells<2>("gravity.moments", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const double value = values[in_leaf_order(cell)];
        const double volume = cell.mesh.geometry.cell_volume(cell.key.level);
        return Vec<double, 2>{value * volume, value * value * volume};
    });
}

void average_into(double* pull, const double* other, double offset, std::int64_t count) {
    exec::for_each("gravity.average", count,
                   [=] FLUMEN_DEVICE(std::int64_t i) { pull[i] = 0.5 * (pull[i] + other[i] - offset); });
}

double sum_binding(const Mesh& mesh, const Matter& matter, double mean) {
    return sum_cells<1>("series.binding", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        return Vec<double, 1>{0.5 * (matter.density(cell.index) - mean) * matter.potential[cell.index] * cell.volume()};
    })[0];
}

}  // namespace

std::vector<config::Key> SelfGravity::keys() {
    return {
        {.path = "self_gravity.constant",
         .help = "G. With it the gas and the massive particles attract each other. Cosmology needs none.",
         .unit = "length^3/(mass time^2)",
         .range = config::positive,
         .fixed = true},
        {.path = "self_gravity.walls",
         .type = config::Type::choice,
         .help = "isolated: empty space lies beyond them; it needs 3D and no periodic axis. zero: the potential is "
                 "zero there, and the mean density is no source, as in a periodic box.",
         .fallback = "\"isolated\"",
         .choices = {"isolated", "zero"},
         .fixed = true},
        {.path = "self_gravity.symmetric",
         .type = config::Type::flag,
         .help =
             "Makes forces equal and opposite across level jumps too, so that no particle pushes itself, by one more "
             "solve for each axis. Not with walls at zero. Default: with massive particles and no cosmology.",
         .fixed = true},
        {.path = "self_gravity.tolerance",
         .help = "Of the residual of the Poisson equation, over its source, in the L2 norm.",
         .fallback = "1e-6",
         .range = {.least = 0, .most = 0.1, .open_below = true}}};
}

bool SelfGravity::is_asked_for(config::Case& settings) {
    return Expansion::is_asked_for(settings) || settings.table("self_gravity").has("constant");
}

SelfGravity::SelfGravity(config::Case& settings, const Geometry& geometry, GasModel& model, OwnFields& own)
    : model_(model),
      volume_(static_cast<double>(geometry.root_count()) * geometry.block_cells() * geometry.cell_volume(0)) {
    const auto table = settings.table("self_gravity");
    const auto mesh = settings.table("mesh");
    const auto periodic_axes = std::ranges::count(geometry.periodic.items, true);
    const bool has_walls = periodic_axes < geometry.dimensions;
    if (model.cosmology && has_walls) mesh.refuse("boundary", "must be periodic with cosmology");
    if (!model.cosmology) strength_ = 4 * std::numbers::pi * table.number("constant");
    potential_ =
        own.add(model.cosmology ? settings.table("cosmology") : table, model.cosmology ? "omega_matter" : "constant",
                {{"potential", model.cosmology ? "(H0 Mpc/a)^2" : "length^2/time^2"}}, model);
    tolerance_ = table.number("tolerance");
    is_isolated_ = has_walls && table.text("walls") == "isolated";
    if (is_isolated_ && (periodic_axes > 0 || geometry.dimensions == 2))
        table.refuse("walls", "can be isolated only in 3D with no periodic axis; the other choice is \"zero\"");
    if (is_isolated_ || !has_walls) {
        table.set_default("symmetric", model.particle_density >= 0 && !model.cosmology ? "true" : "false");
        poisson_.is_symmetric = table.flag("symmetric");
    }
    for (int axis = 0; axis < geometry.dimensions; ++axis) {
        if (geometry.cell_size(0) > 2 * (1 + 1e-12) * geometry.base_spacing[axis])
            mesh.refuse("cells", "must give cells at most twice as long as wide, for self-gravity");
        if (geometry.roots[axis] > RootGrid::longest)
            mesh.refuse("cells", fmt::format("gives more than {} blocks along an axis, the limit with self-gravity",
                                             RootGrid::longest));
    }
}

void SelfGravity::solve(const Mesh& mesh, const GasView& gas, double time_before, double time) {
    const exec::Phase phase("poisson");
    const Matter matter(gas, model_.particle_density, potential_);
    const std::size_t bytes = sizeof(double) * mesh.blocks().count * mesh.geometry().block_cells();
    const bool symmetrises = poisson_.is_symmetric && mesh.has_jumps();
    poisson_.prepare(mesh);
    largest_.assign_bytes(static_cast<std::size_t>(mesh.blocks().count), 0);
    const double total =
        load_source(mesh, matter, strength(time), strength(time) / strength(time_before), poisson_, largest_.data());
    collapse_rate_ = std::sqrt(mesh.ranks().max(exec::largest(largest_)));
    if (total == 0) exec::fill_bytes(poisson_.solution(), 0, bytes);
    if (symmetrises) {
        source_.resize(cells_with_foreign(mesh));
        exec::copy(source_.data(), poisson_.source(), bytes);
    }

    outside_.reset();
    if (is_isolated_ && total > 0) outside_ = expand(mesh, poisson_.source(), total);
    const double mean = outside_ ? 0 : total / volume_;
    mean_density_ = mean / strength(time);
    const Poisson::Outcome outcome = solve_for(mesh, -1, mean, 2e-13 * mean);
    solves_ += 1;
    cycles_ += outcome.cycles;
    if (outcome.residual > 0) decades_ += std::log10(outcome.first_residual / outcome.residual);

    const exec::Phase pulling("gravity");
    if (const std::size_t cells = cells_with_foreign(mesh); cells > pull_.capacity())
        pull_.reserve(cells + (pull_.capacity() > 0 ? cells / 4 : 0));
    largest_.assign_bytes(largest_.size(), 0);
    differentiate(poisson_.grid_at(mesh), poisson_.solution(), matter.potential, pull_.view(), largest_.data());
    if (outside_) add_walls_to_pull(mesh, *outside_, pull_.view());
    fall_rate_ = mesh.ranks().max(exec::largest(largest_));
    if (symmetrises) symmetrise(mesh, 2e-13 * mean / mesh.geometry().cell_size(mesh.finest_level()));
}

Poisson::Outcome SelfGravity::solve_for(const Mesh& mesh, int axis, double mean, double noise) {
    const double squares = outside_ ? moments_of(mesh, poisson_.source())[1] : 0;
    if (outside_) add_walls_to_source(mesh, *outside_, axis, poisson_.source());
    return poisson_.solve(mesh, {mean, tolerance_, squares, noise});
}

/// With D the difference and L the Laplacian, the pull -D L⁻¹ρ becomes its mean with L⁻¹ Dᵀρ, which is the same on a
/// uniform mesh. The map from ρ to the pull is then antisymmetric, as Newton's third law asks.
void SelfGravity::symmetrise(const Mesh& mesh, double noise) {
    const std::int64_t cells = std::int64_t{mesh.blocks().count} * mesh.geometry().block_cells();
    share_skins(mesh, mesh.geometry().block_shift, source_.data());
    for (int axis = 0; axis < mesh.geometry().dimensions; ++axis) {
        double* pull = &pull_.view()(axis, 0);
        differentiate_transposed(poisson_.grid_at(mesh), axis, source_.data(), poisson_.source());
        exec::copy(poisson_.solution(), pull, sizeof(double) * cells);
        solve_for(mesh, axis, 0, noise);
        average_into(pull, poisson_.solution(), is_isolated_ ? 0 : moments_of(mesh, poisson_.solution())[0] / volume_,
                     cells);
    }
}

double SelfGravity::binding_energy(const Mesh& mesh, const GasView& gas) const {
    return sum_binding(mesh, {gas, model_.particle_density, potential_}, mean_density_);
}

std::map<std::string, double> SelfGravity::results() const {
    return {{"poisson_cycles", cycles_ / solves_},
            {"poisson_gain_per_cycle", cycles_ > 0 ? std::pow(10, decades_ / cycles_) : 1}};
}

}  // namespace flumen::amr
