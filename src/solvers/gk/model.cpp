#include "solvers/gk/model.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::gk {
namespace {

// CODATA 2018.
constexpr double elementary_charge = 1.602176634e-19;
constexpr double dalton = 1.66053906660e-27;
constexpr double mu_0 = 1.25663706212e-6;
constexpr double epsilon_0 = 8.8541878128e-12;

constexpr int field_variable = 11;

/// The position of a key's value among `choices`.
template <class Enum>
Enum chosen(const config::Section& keys, const std::string& key, const std::vector<std::string>& choices) {
    return static_cast<Enum>(std::ranges::find(choices, keys.text(key)) - choices.begin());
}

/// The least T / B at which a Maxwellian's perpendicular temperature on the nodes is within 10% or, on a grid that is
/// coarse even at `hottest`, within eight times the error there.
double coldest_resolved(const std::vector<MuNode>& nodes, double hottest) {
    const auto error = [&](double scale) {
        double density = 0;
        double pressure = 0;
        for (const MuNode& node : nodes) {
            density += node.weight * std::exp(-node.mu / scale);
            pressure += node.weight * std::exp(-node.mu / scale) * node.mu / scale;
        }
        return std::abs(pressure / density - 1);
    };
    const double allowed = std::max(0.1, 8 * error(hottest));
    double scale = hottest;
    while (error(0.99 * scale) < allowed) scale *= 0.99;
    return scale;
}

}  // namespace

Units::Units(const config::Section& keys)
    : density(keys.number("density")),
      temperature(keys.number("temperature") * elementary_charge),
      field(keys.number("field")),
      length(keys.number("length")),
      mass(keys.number("mass") * dalton) {}

Survey::Survey(const Geometry& geometry) {
    const Int2 cells = geometry.lattice.cells;
    const int planes = std::min(geometry.planes, 4);
    for (int most = 128; samples.empty() && most <= 2048; most *= 4) {
        const Int2 taken{std::min(cells[0], most), std::min(cells[1], most)};
        double row_ends = 0;
        for (int row = 0; row < planes * taken[1]; ++row) {
            const double z = geometry.z_of(row / taken[1] * geometry.planes / planes);
            bool was_inside = false;
            for (int i = 0; i < taken[0]; ++i) {
                const Point at = geometry.lattice.at({i * cells[0] / taken[0], row % taken[1] * cells[1] / taken[1]});
                const bool is_inside = geometry.contains(at, z);
                if (is_inside) samples.push_back(variables_at(geometry.place(at, z), z));
                if (!std::exchange(was_inside, is_inside) && is_inside) row_ends += 2;
            }
        }
        points_per_plane = static_cast<double>(samples.size()) / planes * cells[0] / taken[0] * cells[1] / taken[1];
        ghosts_per_plane = 5 * row_ends / planes * cells[1] / taken[1];
    }
}

Species::Species(const config::Section& entry, const config::Section& grid, const Survey& survey)
    : keys(entry),
      name(entry.text("name")),
      temperature(entry.field("temperature")),
      perpendicular_temperature(temperature),
      perturbation(entry.field("perturbation")),
      view{.mass = entry.number("mass"), .charge = entry.number("charge")} {
    if (view.charge == 0) keys.refuse("charge", "must not be zero");
    if (keys.has("distribution")) {
        start = Start::formula;
        distribution = keys.field("distribution");
    } else {
        if (keys.has("density")) density = keys.field("density");
        if (keys.flag("canonical")) start = Start::canonical;
    }
    if (start == Start::local) {
        velocity = keys.field("velocity");
        if (keys.has("perpendicular_temperature")) perpendicular_temperature = keys.field("perpendicular_temperature");
    }

    for (const Variables& at : survey.samples) {
        const double speed = std::sqrt(temperature(at.items) / view.mass);
        view.thermal_speed = std::max(view.thermal_speed, speed);
        view.most_v = std::max(view.most_v, std::abs(velocity(at.items)) + 3.5 * std::numbers::sqrt2 * speed);
        view.most_mu = std::max(view.most_mu, 12 * perpendicular_temperature(at.items) / at[field_variable]);
    }
    if (keys.has("v_max")) view.most_v = keys.number("v_max");
    if (keys.has("mu_max")) view.most_mu = keys.number("mu_max");
    const auto points = grid.numbers("points");
    view.dv = 2 * view.most_v / points[0];
    view.measure = 2 * std::numbers::pi * view.dv / view.mass;
    mu = mu_nodes(chosen<MuRule>(grid, "mu", {"sqrt", "uniform", "laguerre"}), static_cast<int>(points[1]),
                  view.most_mu);
    for (const MuNode& node : mu)
        for (int n = 0; n < 2; ++n) {
            const auto face = [&](int end) {
                return 4 * node.face[end] * (n == 0 ? 1 / node.gap[end] : 0.5) / node.weight;
            };
            view.mu_stiffness[n] = std::max(view.mu_stiffness[n], face(0) + face(1));
        }
    coldest_mu_scale = coldest_resolved(mu, view.most_mu / 12);
}

void Species::check_at(const Geometry& geometry, const Variables& at, bool is_active) const {
    const auto where = [&] { return geometry.describe({at[0], at[1]}, at[2]); };
    const auto value = [&](const char* key, const config::Formula& formula, double least) {
        const double result = formula(at.items);
        if (!(result > least && std::isfinite(result)))
            keys.refuse(
                key, fmt::format("is {:.4g} at {}{}", result, where(), is_active ? "" : ", just beyond the boundary"));
        return result;
    };
    if (density) value("density", *density, 0);
    const double speed = std::sqrt(value("temperature", temperature, 0) / view.mass);
    const double mu_scale = value("perpendicular_temperature", perpendicular_temperature, 0) / at[field_variable];
    const double flow = std::abs(value("velocity", velocity, -HUGE_VAL));
    if (!is_active) return;
    value("perturbation", perturbation, -1);

    // The ends must lie where a Maxwellian has fallen by exp(-6.25).
    if (const double needed = flow + 2.5 * std::numbers::sqrt2 * speed; view.most_v < needed)
        keys.refuse(
            "v_max",
            fmt::format(
                "is {:.4g}: the velocity grid of {} is too narrow for its profiles at {}, which need {:.4g} or more",
                view.most_v, name, where(), needed));
    if (view.most_mu < 6.25 * mu_scale)
        keys.refuse(
            "mu_max",
            fmt::format(
                "is {:.4g}: the velocity grid of {} is too narrow for its profiles at {}, which need {:.4g} or more",
                view.most_mu, name, where(), 6.25 * mu_scale));
    if (view.dv > 1.3 * speed || mu_scale < coldest_mu_scale)
        keys.refuse("temperature", fmt::format("is too low at {} for the grid in {} of {}, which is sized for its "
                                               "hottest place. Raise velocity.points.",
                                               where(), view.dv > 1.3 * speed ? "v" : "mu", name));
}

Model::Model(config::Case& settings, const Geometry& geometry, const Survey& survey)
    : solves_potential(settings.table("model").flag("potential")),
      nonlinear_polarisation(settings.table("model").flag("nonlinear_polarisation")),
      steady_background(settings.table("model").flag("steady_background")),
      cfl(settings.table("time").number("cfl")) {
    if (survey.samples.empty())
        settings.table("mesh").refuse(geometry.is_torus || settings.table("mesh").has("spacing") ? "spacing" : "cells",
                                      "leaves no point between the wall and the limits in flux");
    read_species(settings, geometry, survey);
    read_fields(settings);
    read_collisions(settings);
    read_sources(settings);
    read_damping(settings, geometry);
}

int Model::index_of(const std::string& name) const {
    const auto found = std::ranges::find(species, name, &Species::name);
    return found == species.end() ? -1 : static_cast<int>(found - species.begin());
}

void Model::read_species(config::Case& settings, const Geometry& geometry, const Survey& survey) {
    const auto grid = settings.table("velocity");
    const auto points = grid.numbers("points");
    if (points.size() != 2 || points[0] < 8 || points[1] > 128)
        grid.refuse("points", "needs two numbers: 8 to 1024 in v, and 1 to 128 in mu");
    v_points = static_cast<int>(points[0]);
    mu_points = static_cast<int>(points[1]);
    int neutralisers = 0;
    for (const auto& entry : settings.entries("species", true)) {
        if (index_of(entry.text("name")) >= 0) entry.refuse("name", "is used twice");
        const Species& added = species.emplace_back(entry, grid, survey);
        if (added.start == Species::Start::canonical && !geometry.is_torus) entry.refuse("canonical", "needs a torus");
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
    coefficients.delta = keys.has("delta")
                             ? keys.number("delta")
                             : units().mass * units().speed() / (elementary_charge * units().field * units().length);
    if (solves_potential && keys.has("boltzmann_temperature"))
        boltzmann_temperature.emplace(keys, "boltzmann_temperature");
    const bool has_electrons = std::ranges::any_of(species, [](const Species& one) { return one.view.charge < 0; });
    if (solves_potential && !has_electrons && !boltzmann_temperature)
        keys.refuse("boltzmann_temperature", "is missing: give it, or a species with a negative charge");
    for (const Species& one : species)
        if (boltzmann_temperature && !one.density && one.start != Species::Start::formula)
            one.keys.refuse("density", "is missing: with Boltzmann electrons, each species needs its own");

    keys.set_default("a_parallel", solves_potential && !boltzmann_temperature ? "true" : "false");
    coefficients.solves_a = keys.flag("a_parallel");
    solves_b = keys.flag("b_parallel");
    if (coefficients.solves_a || solves_b)
        coefficients.beta = keys.has("beta")
                                ? keys.number("beta")
                                : 2 * mu_0 * units().density * units().temperature / (units().field * units().field);
    if (!solves_potential && applied.has("potential")) applied_potential.emplace(applied, "potential");
    if (!coefficients.solves_a && applied.has("a_parallel")) applied_a.emplace(applied, "a_parallel");
    flutter = applied_a || (coefficients.solves_a && keys.flag("flutter"));
    coefficients.applied_field = applied.number("electric_field");
    if (solves_potential || coefficients.solves_a) {
        tolerance = settings.table("solves").number("tolerance");
        most_iterations = static_cast<int>(settings.table("solves").integer("most_iterations"));
    }
}

void Model::read_collisions(config::Case& settings) {
    const auto keys = settings.table("collisions");
    collisions = chosen<Collisions>(keys, "operator", {"none", "bgk", "lbd"});
    if (collisions == Collisions::none) return;
    if (collisions == Collisions::lbd) splitting = chosen<Splitting>(keys, "split", {"auto", "never", "always"});
    const Units units(settings.table("units"));
    coefficients.collision_rate =
        units.time() * units.density * std::pow(elementary_charge, 4) /
        (3 * std::pow(2 * std::numbers::pi * units.temperature, 1.5) * epsilon_0 * epsilon_0 * std::sqrt(units.mass));
    coefficients.coulomb_logarithm = keys.has("coulomb_logarithm") ? keys.number("coulomb_logarithm") : 0;
    coefficients.density_unit = units.density;
    coefficients.temperature_unit = units.temperature / elementary_charge;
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
                                        entry.field("shape"),
                                        entry.field("rate"),
                                        entry.has("factor") ? entry.field("factor") : config::Formula(1),
                                        1});
        double charge = 0;
        for (const auto& name : entry.has("species") ? entry.texts("species") : names) {
            if (index_of(name) < 0)
                entry.refuse("species", fmt::format("names the unknown species \"{}\"{}", name,
                                                    config::suggestion_or_list(name, names)));
            charge += species[source.species.emplace_back(index_of(name))].view.charge;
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
    if (geometry.lattice.is_periodic[0] && geometry.lattice.is_periodic[1] && !settings.table("geometry").has("psi"))
        return;
    const auto boundary = settings.table("boundary");
    zero_gradient = boundary.text("distribution") == "zero_gradient";
    coefficients.buffer_cells = static_cast<int>(boundary.integer("buffer_cells"));
    coefficients.buffer_damping = cell_rate * boundary.number("buffer_diffusion");
}

}  // namespace flumen::gk
