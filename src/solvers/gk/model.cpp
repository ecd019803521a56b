#include "solvers/gk/model.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "atomic/constants.hpp"
#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::gk {
namespace {

bool has_boundary(config::Case& settings, const Geometry& geometry) {
    return !geometry.lattice.is_periodic[0] || !geometry.lattice.is_periodic[1] ||
           settings.table("geometry").has("psi");
}

}  // namespace

Units::Units(const config::Section& keys)
    : density(keys.number("density")),
      temperature(keys.number("temperature") * si::elementary_charge),
      field(keys.number("field")),
      length(keys.number("length")),
      mass(keys.number("mass") * si::atomic_mass) {}

Survey::Survey(const Geometry& geometry) {
    const Int2 cells = geometry.lattice.cells;
    const int planes = std::min(geometry.planes, 4);
    for (int most = 128; samples.empty() && most <= 2048; most *= 4) {
        const Int2 taken{std::min(cells[0], most), std::min(cells[1], most)};
        double row_ends = 0;
        for (int row = 0; row < planes * taken[1]; ++row) {
            const double z = geometry.z_of(row / taken[1] * geometry.planes / planes);
            int last_block = -1;
            for (int i = 0; i < taken[0]; ++i) {
                const Point at = geometry.lattice.at({i * cells[0] / taken[0], row % taken[1] * cells[1] / taken[1]});
                const bool is_inside = geometry.contains(at, z);
                if (is_inside) samples.push_back(variables_at(geometry.place(at, z), z));
                const int block = is_inside ? geometry.block_of(samples.back()[rho_variable]) : -1;
                if (std::exchange(last_block, block) != block && is_inside) row_ends += 2;
            }
        }
        points_per_plane = static_cast<double>(samples.size()) / planes * cells[0] / taken[0] * cells[1] / taken[1];
        ghosts_per_plane = 5 * row_ends / planes * cells[1] / taken[1];
    }
}

Model::Model(config::Case& settings, const Geometry& geometry, const Survey& survey)
    : solves_potential(settings.table("model").flag("potential")),
      nonlinear_polarisation(settings.table("model").flag("nonlinear_polarisation")),
      steady_background(settings.table("model").flag("steady_background")),
      cfl(settings.table("time").number("cfl")) {
    if (survey.samples.empty())
        settings.table("mesh").refuse(geometry.is_torus || settings.table("mesh").has("spacing") ? "spacing" : "cells",
                                      "leaves no point between the wall and the limits in flux");
    for (int block = 0; block < geometry.blocks(); ++block)
        if (std::ranges::none_of(survey.samples,
                                 [&](const Variables& at) { return geometry.block_of(at[rho_variable]) == block; }))
            settings.table("mesh").refuse(
                "blocks", fmt::format("leaves no point in block {} of {}", block + 1, geometry.blocks()));
    read_species(settings, geometry, survey);
    read_fields(settings);
    read_collisions(settings);
    read_sources(settings);
    read_gas(settings, geometry);
    read_damping(settings, geometry);
    if (solves_potential || coefficients.solves_a || gas) {
        tolerance = settings.table("solves").number("tolerance");
        most_iterations = static_cast<int>(settings.table("solves").integer("most_iterations"));
    }
}

int Model::index_of(const std::string& name) const {
    const auto found = std::ranges::find(species, name, &Species::name);
    return found == species.end() ? -1 : static_cast<int>(found - species.begin());
}

std::vector<VelocityGrid> Model::grids() const {
    std::vector<VelocityGrid> all;
    for (std::size_t block = 0; block < species.front().grids.size(); ++block)
        for (const Species& one : species) all.push_back(one.grids[block]);
    return all;
}

void Model::read_species(config::Case& settings, const Geometry& geometry, const Survey& survey) {
    const auto grid = settings.table("velocity");
    if (grid.has("moments")) {
        const auto counts = grid.numbers("moments");
        if (counts.size() != 2 || counts[0] < 4 || counts[1] < 2 || counts[1] > most_laguerre ||
            counts[0] * counts[1] > 1024)
            grid.refuse(
                "moments",
                "needs two numbers: 4 to 512 of Hermite's and 2 to 32 of Laguerre's, with a product up to 1024");
        if (grid.has("points"))
            grid.refuse("points", "cannot stand with velocity.moments, which take the grid's place");
        if (geometry.blocks() > 1)
            settings.table("mesh").refuse("blocks",
                                          "needs a velocity grid: velocity.moments have one scale for each species");
        spectrum = {static_cast<int>(counts[0]), static_cast<int>(counts[1])};
        v_points = spectrum.size();
        mu_points = 1;
    } else {
        const auto points = grid.numbers("points");
        if (points.size() != 2 || points[0] < 8 || points[1] > 128)
            grid.refuse("points", "needs two numbers: 8 to 1024 in v, and 1 to 128 in mu");
        v_points = static_cast<int>(points[0]);
        mu_points = static_cast<int>(points[1]);
        if (geometry.blocks() > 1 && mu_points < 4)
            settings.table("mesh").refuse("blocks", "needs four points in mu or more, to interpolate between");
    }
    int neutralisers = 0;
    for (const auto& entry : settings.entries("species", true)) {
        if (index_of(entry.text("name")) >= 0) entry.refuse("name", "is used twice");
        const Species& added = species.emplace_back(entry, grid, geometry, survey);
        if (added.start == Species::Start::canonical && !(geometry.is_torus && geometry.is_symmetric))
            entry.refuse("canonical", "needs an axisymmetric torus");
        if (!added.density && added.start != Species::Start::formula && ++neutralisers > 1)
            entry.refuse("density", "is missing, and only one species can take its density from neutrality");
        for (const Variables& at : survey.samples) added.check_at(geometry, at, true);
    }
    if (neutralisers == std::ssize(species)) species.front().keys.refuse("density", "is missing");
}

void Model::read_fields(config::Case& settings) {
    const auto keys = settings.table("model");
    const auto applied = settings.table("applied");
    const auto units = [&] { return Units(settings.table("units")); };
    coefficients.delta =
        keys.has("delta") ? keys.number("delta")
                          : units().mass * units().speed() / (si::elementary_charge * units().field * units().length);
    if (solves_potential && keys.has("boltzmann_temperature"))
        boltzmann_temperature.emplace(keys, "boltzmann_temperature");
    const bool has_electrons = std::ranges::any_of(species, [](const Species& one) { return one.charge < 0; });
    if (solves_potential && !has_electrons && !boltzmann_temperature)
        keys.refuse("boltzmann_temperature", "is missing: give it, or a species with a negative charge");
    for (const Species& one : species)
        if (boltzmann_temperature && !one.density && one.start != Species::Start::formula)
            one.keys.refuse("density", "is missing: with Boltzmann electrons, each species needs its own");

    keys.set_default("a_parallel", solves_potential && !boltzmann_temperature ? "true" : "false");
    coefficients.solves_a = keys.flag("a_parallel");
    solves_b = keys.flag("b_parallel");
    if (coefficients.solves_a || solves_b)
        coefficients.beta =
            keys.has("beta") ? keys.number("beta")
                             : 2 * si::mu_0 * units().density * units().temperature / (units().field * units().field);
    if (!solves_potential && applied.has("potential")) applied_potential.emplace(applied, "potential");
    if (!coefficients.solves_a && applied.has("a_parallel")) applied_a.emplace(applied, "a_parallel");
    flutter = applied_a || (coefficients.solves_a && keys.flag("flutter"));
    coefficients.applied_field = applied.number("electric_field");
}

void Model::read_collisions(config::Case& settings) {
    const auto keys = settings.table("collisions");
    coefficients.collisions = chosen<Collisions>(keys, "operator", {"none", "bgk", "lbd", "lorentz", "landau"});
    if (coefficients.collisions == Collisions::none) return;
    if (has_diffusive_collisions()) splitting = chosen<Splitting>(keys, "split", {"auto", "never", "always"});
    if (has_landau_form() && spectrum.is_used())
        keys.refuse("operator", "needs a velocity grid: velocity.moments have bgk and lbd");
    if (has_landau_form() && mu_points < 4) keys.refuse("operator", "needs four points in mu or more");
    if (coefficients.collisions == Collisions::lorentz) {
        const auto [lightest, heaviest] = std::ranges::minmax_element(species, {}, &Species::charge);
        if (lightest->charge > 0 || heaviest->charge < 0)
            keys.refuse("operator", "is lorentz, which needs kinetic electrons, and ions for them to scatter on");
    }
    const Units units(settings.table("units"));
    coefficients.collision_rate = units.time() * units.density * std::pow(si::elementary_charge, 4) /
                                  (3 * std::pow(2 * std::numbers::pi * units.temperature, 1.5) * si::epsilon_0 *
                                   si::epsilon_0 * std::sqrt(units.mass));
    coefficients.coulomb_logarithm = keys.has("coulomb_logarithm") ? keys.number("coulomb_logarithm") : 0;
    coefficients.density_unit = units.density;
    coefficients.temperature_unit = units.temperature / si::elementary_charge;
}

void Model::read_sources(config::Case& settings) {
    std::vector<std::string> names;
    names.reserve(species.size());
    for (const Species& one : species) names.push_back(one.name);
    for (const auto& entry : settings.entries("source")) {
        if (entry.has("name")) entry.text("name");
        Source& source =
            sources.emplace_back(Source{entry,
                                        chosen<Source::Kind>(entry, "kind", {"particles", "momentum", "heat"}),
                                        {},
                                        Profile(entry, "shape"),
                                        entry.field("rate"),
                                        entry.has("factor") ? entry.field("factor") : config::Formula(1),
                                        1});
        double charge = 0;
        for (const auto& name : entry.has("species") ? entry.texts("species") : names) {
            if (index_of(name) < 0)
                entry.refuse("species", fmt::format("names the unknown species \"{}\"{}", name,
                                                    config::suggestion_or_list(name, names)));
            charge += species[source.species.emplace_back(index_of(name))].charge;
        }
        if (source.kind == Source::Kind::particles && solves_potential && std::abs(charge) > 1e-12)
            entry.refuse("species", "must add up to no charge in a particle source; a name may stand more than once");
        if (entry.flag("si")) {
            const Units units(settings.table("units"));
            const double each[] = {1, units.mass * units.speed(), units.temperature};
            source.rate_unit = units.time() / (units.particles() * each[static_cast<int>(source.kind)]);
        }
    }
}

void Model::read_gas(config::Case& settings, const Geometry& geometry) {
    const auto keys = settings.table("neutrals");
    if (!keys.has("density")) return;
    gas.emplace(Gas{Profile(keys, "density")});
    GasView& view = gas->view;
    const Units units(settings.table("units"));
    if (index_of("neutrals") >= 0) species[index_of("neutrals")].keys.refuse("name", "is taken by [neutrals]");
    const auto with_charge = [&](double charge) { return std::ranges::find(species, charge, &Species::charge); };
    if (with_charge(-1) == species.end() || with_charge(1) == species.end() || boltzmann_temperature)
        keys.refuse("density", "needs kinetic electrons, and ions of the charge 1");
    keys.set_default("species", fmt::format("\"{}\"", with_charge(1)->name));
    view.ions = index_of(keys.text("species"));
    view.electrons = static_cast<int>(with_charge(-1) - species.begin());
    view.mass_number = view.ions < 0 ? 0 : species[view.ions].mass * units.mass / si::atomic_mass;
    if (view.mass_number < 0.99 || view.mass_number > 3.1 || species[view.ions].charge != 1)
        keys.refuse("species", "must name a species of hydrogen: of the charge 1, and a mass from 1 to 3 u");
    view.rate_unit = units.density * units.time();
    view.diffusivity = keys.has("diffusivity") ? keys.number("diffusivity") : 0;
    view.is_reflected = !has_boundary(settings, geometry) || keys.text("boundary") == "reflecting";
    if (keys.has("temperature")) gas->temperature.emplace(keys, "temperature");
    if (keys.has("puff")) {
        gas->puff.emplace(keys, "puff");
        gas->puff_shape.emplace(keys, "puff_shape");
        if (keys.flag("si")) gas->puff_unit = units.time() / units.particles();
    }
    coefficients.density_unit = units.density;
    coefficients.temperature_unit = units.temperature / si::elementary_charge;
}

void Model::read_damping(config::Case& settings, const Geometry& geometry) {
    const auto keys = settings.table("dissipation");
    const Lattice& lattice = geometry.lattice;
    const double cell = std::min(lattice.cells[0] > 1 ? lattice.spacing.r : HUGE_VAL,
                                 lattice.cells[1] > 1 ? lattice.spacing.z : HUGE_VAL);
    const double cell_rate = coefficients.delta / (cell * cell);
    coefficients.plane_damping = cell_rate * keys.number("plane");
    if (solves_potential) coefficients.wave_damping = keys.number("waves");
    coefficients.along_damping = keys.number("parallel");
    coefficients.v_damping = keys.number("velocity");
    if (!has_boundary(settings, geometry)) return;
    const auto boundary = settings.table("boundary");
    zero_gradient = boundary.text("distribution") == "zero_gradient";
    coefficients.buffer_cells = static_cast<int>(boundary.integer("buffer_cells"));
    coefficients.buffer_damping = cell_rate * boundary.number("buffer_diffusion");
}

}  // namespace flumen::gk
