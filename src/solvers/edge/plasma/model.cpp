#include "solvers/edge/plasma/model.hpp"

#include <algorithm>

#include "solvers/edge/mesh/wall.hpp"

namespace flumen::edge {
namespace {

double or_zero(const config::Section& section, const std::string& key) {
    return section.has(key) ? section.number(key) : 0;
}

bool has_boundary(const Mesh& mesh, int kind) {
    return std::ranges::any_of(mesh.cells,
                               [&](const Cell& cell) { return std::ranges::count(cell.neighbours, kind) > 0; });
}

Variables on_wall(Point point, const Cell& cell) {
    return variables_at(point.r, point.z, 0, cell.level, cell.inside());
}

}  // namespace

std::vector<std::string> variable_names(int count) {
    std::vector<std::string> names{"x", "y", "R", "Z",  "psi", "inside", "z",  "phi",
                                   "t", "n", "u", "Te", "Ti",  "V",      "nn", "vx"};
    names.resize(count);
    return names;
}

double Setting::operator()(const Variables& at) const {
    const double value = formula_(at.items);
    if (!allows(value)) refuse(value, fmt::format("x = {:.4g}, y = {:.4g}", at[0], at[1]));
    return value;
}

double Setting::at_time(double time) const {
    const double value = formula_(&time);
    if (!allows(value)) refuse(value, fmt::format("t = {:.4g}", time));
    return value;
}

void Setting::refuse(double value, const std::string& where) const {
    throw InputError("{} must be {}, but is {:.4g} at {}", place_, std::isfinite(value) ? range_.describe() : "finite",
                     value, where);
}

Model::Model(config::Case& settings, const Mesh& mesh)
    : largest_change(settings.table("time").number("change")),
      collapse(settings.table("time").number("collapse")),
      wedges_(mesh.wedges) {
    const auto species = settings.entries("species", true);
    if (species.size() > 1) species[1].refuse("mass", "belongs to a second species; this version has one");
    physics.mass = species[0].number("mass") * atomic_mass / elementary_charge;
    read_terms(settings.table("model"), settings.table("collisions"), mesh);
    read_scheme(settings.table("model"), settings.table("time"));

    const auto transport = settings.table("transport");
    for (const char* key : {"particles", "momentum", "electron_heat", "ion_heat"})
        transport_.try_emplace(key, transport, key);
    transport_.try_emplace("pinch", transport, "pinch", config::Range{});
    if (physics.currents) transport_.try_emplace("vorticity", transport, "vorticity");

    if (const auto wall = settings.table("wall"); has_boundary(mesh, beyond::wall)) {
        physics.electron_transmission = or_zero(wall, "electron_transmission");
        physics.ion_transmission = wall.number("ion_transmission");
        physics.decay_length = wall.number("decay_length");
    }
    if (has_boundary(mesh, beyond::core)) read_core(settings.table("core"));
    read_neutrals(settings, mesh);
    read_segments(settings, mesh);

    std::vector source_keys{"particles", "force", "ion_heating", "electron_heating"};
    if (physics.currents) source_keys.push_back("current");
    for (const char* key : source_keys) {
        const auto formula = settings.table("source").field(key);
        sources_vary = sources_vary || formula.variables_used() > place_variables;
        sources.add(formula);
    }
    read_solvers(settings.table("solvers"));
}

void Model::read_terms(const config::Section& model, const config::Section& collisions, const Mesh& mesh) {
    physics.drifts = model.flag("drifts") ? 1 : 0;
    model.set_default("currents", physics.drifts == 1 ? "true" : "false");
    physics.currents = model.flag("currents");
    if (physics.drifts == 1 && !physics.currents)
        model.refuse("currents", "must be true with model.drifts, which need the potential");
    if (physics.currents) {
        physics.stretching = model.flag("stretching");
        physics.inertia = model.flag("electron_inertia") ? 1 : 0;
        // A mean field has next to none, and with it the steps would follow the electrons' thermal speed.
        model.set_default("polarisation_drift", mesh.is_torus && mesh.planes == 1 ? "false" : "true");
        physics.polarisation = model.flag("polarisation_drift") ? 1 : 0;
        physics.boussinesq_density = or_zero(model, "boussinesq_density");
    }
    if (physics.drifts == 1) filter_width = model.number("filter");
    const auto frozen = model.texts("frozen");
    for (int n = 0; const char* name : {"density", "velocity", "ion_temperature", "electron_temperature"})
        physics.frozen[n++] = std::ranges::count(frozen, name) > 0;

    physics.coulomb_logarithm = or_zero(collisions, "coulomb_logarithm");
    physics.electron_conductivity = or_zero(collisions, "electron_conductivity") / elementary_charge;
    physics.ion_conductivity = or_zero(collisions, "ion_conductivity") / elementary_charge;
    physics.viscosity = collisions.number("viscosity");
    physics.heat_exchange = collisions.number("heat_exchange");
    physics.flux_limit = collisions.number("flux_limit");
}

// WENO5 damps long waves less than extrapolated steps of second order make them grow.
void Model::read_scheme(const config::Section& model, const config::Section& time) {
    physics.weno = model.text("advection") == "weno5" ? 5 : 3;
    time.set_default("order", physics.weno == 5 ? "3" : "2");
    time.set_default("cfl", physics.weno == 5 ? "0.3" : "0.4");
    order = static_cast<int>(time.integer("order"));
    cfl = time.number("cfl");
    if (physics.weno == 5 && order < 3) time.refuse("order", "must be 3 with WENO5, which is unstable at order 2");
}

void Model::read_segments(config::Case& settings, const Mesh& mesh) {
    for (const auto& segment : settings.entries("segment")) {
        if (segments_.size() == 32) segment.refuse("name", "is beyond the limit of 32 segments");
        segment_names.push_back(segment.text("name"));
        const Setting& where = segments_.emplace_back(segment, "where", config::Range{});
        const auto holds = [&](const Cell& cell) {
            return std::ranges::any_of(std::array{0, 1, 2, 3}, [&](int s) {
                return cell.neighbours[s] == beyond::wall && where(on_wall(WallPatch(mesh, cell, s).at, cell)) > 0;
            });
        };
        if (std::ranges::none_of(mesh.cells, holds)) segment.refuse("where", "holds on no face of the wall");
    }
}

void Model::read_core(const config::Section& core) {
    for (const auto& [fixed, flow] :
         {std::pair{"density", "particles"}, {"ion_temperature", "power"}, {"electron_temperature", "power"}})
        core.has(fixed) ? core_.try_emplace(fixed, core, fixed, config::positive) : core_.try_emplace(flow, core, flow);
    if (core_.contains("power") && !core.has("ion_temperature") && !core.has("electron_temperature"))
        core_.try_emplace("ion_share", core, "ion_share", config::Range{0, 1});
}

void Model::read_neutrals(config::Case& settings, const Mesh& mesh) {
    const auto neutrals = settings.table("neutrals");
    neutrals.set_default("model", mesh.is_torus ? "\"fluid\"" : "\"none\"");
    physics.neutrals = neutrals.text("model") == "fluid";
    if (!physics.neutrals) return;
    physics.neutral_diffusivity = or_zero(neutrals, "diffusivity");
    physics.neutral_energy = neutrals.number("energy");
    if (has_boundary(mesh, beyond::wall))
        for (const char* key : {"recycling", "albedo", "reflection", "reflected_energy"})
            wall_.try_emplace(key, settings.table("wall"), key, config::Range{0, 1});
    for (const auto& puff : settings.entries("puff")) {
        if (puff.has("name")) puff.text("name");
        if (mesh.is_torus && !puff.has("at") && !mesh.midplane.empty())
            puff.set_default("at", fmt::format("[{}, {}]", mesh.cells[mesh.midplane.back().cell].centre.r,
                                               mesh.cells[mesh.midplane.back().cell].centre.z));
        const auto at = puff.numbers("at");
        if (at.size() != 2) puff.refuse("at", "needs two numbers: R and Z, or x and y");
        const bool holds = puff.has("hold_density");
        if (holds && (mesh.midplane.empty() || mesh.midplane.back().distance < 0))
            puff.refuse("hold_density", "needs a mesh with a separatrix");
        puffs.push_back({mesh.nearest_cell({at[0], at[1]}), Setting(puff, "rate"), or_zero(puff, "hold_density"),
                         holds ? puff.number("gain") : 0});
    }
}

void Model::read_solvers(const config::Section& keys) {
    const linalg::Tolerance tolerance{.relative = keys.number("tolerance"),
                                      .most_iterations = static_cast<int>(keys.integer("iterations"))};
    const auto add = [&](const std::string& system, bool is_elliptic) {
        const std::string key = keys.has(system) ? system : "method";
        const std::string method = keys.text(key);
        if (std::ranges::count(linalg::SystemSolver::available_methods(), method) == 0)
            keys.refuse(key, fmt::format("is {}, which needs a build with PETSc", method));
        solvers_[system] = {method, tolerance, is_elliptic, method == "native" ? "" : keys.text("petsc_options"),
                            system == "filter"};
    };
    if (physics.viscosity > 0 && !physics.holds_velocity()) add("viscosity", false);
    if (!physics.holds_ion_temperature() || !physics.holds_electron_temperature()) add("conduction", false);
    if (physics.currents) add("potential", true);
    if (physics.neutrals) add("neutrals", false);
    if (filter_width > 0) add("filter", false);
}

FaceRules Model::face_rules() const {
    const auto value = [](const std::map<std::string, Setting>& settings, const char* key, const Variables& at,
                          double otherwise = 0) {
        const auto found = settings.find(key);
        return found == settings.end() ? otherwise : found->second(at);
    };
    return {[=, this](Point point, double level, double inside) {
                const Variables at = variables_at(point.r, point.z, 0, level, inside);
                const auto of = [&](const char* key) { return value(transport_, key, at); };
                return Transport{of("particles"), of("momentum"),  of("electron_heat"),
                                 of("ion_heat"),  of("vorticity"), of("pinch")};
            },
            [=, this](Point point, const Cell& cell) {
                const Variables at = on_wall(point, cell);
                std::uint32_t segments = 0;
                for (std::size_t n = 0; n < segments_.size(); ++n) segments |= segments_[n](at) > 0 ? 1U << n : 0;
                return FaceRules::Wall{value(wall_, "recycling", at), value(wall_, "albedo", at, 1),
                                       value(wall_, "reflection", at), value(wall_, "reflected_energy", at), segments};
            },
            (physics.weno + 1) / 2};
}

CoreBoundary Model::core_at(double time) const {
    const auto value = [&](const char* key) { return core_.contains(key) ? core_.at(key).at_time(time) : 0; };
    const double power = value("power") / (elementary_charge * wedges_);
    // If one temperature is fixed, the other species gets all the power.
    const double ion_share =
        core_.contains("ion_share") ? value("ion_share") : (core_.contains("ion_temperature") ? 0 : 1);
    return {value("particles") / wedges_,
            (1 - ion_share) * power,
            ion_share * power,
            {value("density"), 0, value("ion_temperature"), value("electron_temperature")}};
}

}  // namespace flumen::edge
