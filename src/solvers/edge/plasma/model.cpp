#include "solvers/edge/plasma/model.hpp"

#include <algorithm>

#include "solvers/edge/mesh/wall.hpp"
#include "solvers/edge/species/radiators.hpp"

namespace flumen::edge {
namespace {

double or_zero(const config::Section& section, const std::string& key) {
    return section.has(key) ? section.number(key) : 0;
}

bool has_boundary(const Mesh& mesh, int kind) {
    return std::ranges::any_of(mesh.cells,
                               [&](const Cell& cell) { return std::ranges::count(cell.neighbours, kind) > 0; });
}

bool has_wall_face(const Mesh& mesh, bool crossed_by_field) {
    return std::ranges::any_of(mesh.cells, [&](const Cell& cell) {
        return std::ranges::any_of(std::array{0, 1, 2, 3}, [&](int s) {
            return cell.neighbours[s] == beyond::wall && is_sheath(mesh, cell, s) == crossed_by_field;
        });
    });
}

bool varies_along_field(const Mesh& mesh) { return mesh.field_side >= 0 || mesh.planes > 1; }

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
    : species(settings), cooling_curve(read_cooling_curve(settings)), wedges_(mesh.wedges) {
    const bool is_steady = settings.table("time").flag("steady");
    physics.mass = species.front().mass;
    physics.is_mixed = species.is_mixed();
    read_terms(settings.table("model"), mesh, is_steady);
    read_collisions(settings.table("collisions"), mesh);
    if (!is_steady) read_steps(settings.table("time"));
    if (const auto slab = settings.table("slab"); !mesh.is_torus) {
        if (slab.has("curvature_radius") && physics.drifts == 0) slab.refuse("curvature_radius", "needs model.drifts");
        if (slab.has("sheath_length") && !physics.currents) slab.refuse("sheath_length", "needs model.currents");
    }

    const auto transport = settings.table("transport");
    for (const char* key : {"particles", "momentum", "electron_heat", "ion_heat"})
        transport_.try_emplace(key, transport, key);
    transport_.try_emplace("pinch", transport, "pinch", config::Range{});
    if (physics.currents) transport_.try_emplace("vorticity", transport, "vorticity");

    const auto wall = settings.table("wall");
    if (has_wall_face(mesh, true)) {
        physics.electron_transmission = or_zero(wall, "electron_transmission");
        physics.ion_transmission = wall.number("ion_transmission");
    }
    if (has_wall_face(mesh, false)) physics.decay_length = wall.number("decay_length");
    if (has_boundary(mesh, beyond::core)) read_core(settings.table("core"));
    read_neutrals(settings, mesh);
    read_segments(settings, mesh);
    species.read_boundaries(settings, has_boundary(mesh, beyond::core),
                            physics.neutrals && has_boundary(mesh, beyond::wall), segment_names);

    std::vector source_keys{"particles", "force", "ion_heating", "electron_heating"};
    if (physics.currents) source_keys.push_back("current");
    for (const char* key : source_keys) {
        const auto formula = settings.table("source").field(key);
        sources_vary = sources_vary || formula.variables_used() > place_variables;
        sources.add(formula);
    }
    is_steady ? read_steady(settings, mesh) : read_solves(settings.table("solves"), mesh);
}

void Model::read_steady(config::Case& settings, const Mesh& mesh) {
    const auto time = settings.table("time");
    if (mesh.planes > 1) time.refuse("steady", "needs a mesh of one plane");
    if (physics.weno == 5) time.refuse("steady", "needs model.advection = \"weno3\"");
    if (filter_width > 0) time.refuse("steady", "needs model.filter = 0");
    if (physics.kinetic)
        time.refuse("steady", "needs fluid neutrals or none. Go on from it with --from for kinetic ones");
    if (physics.induction) time.refuse("steady", "has no induction: set model.induction = false");
    if (std::ranges::count(physics.frozen.items, true) == 4) time.refuse("steady", "needs a field that is not frozen");
    for (const auto& output : settings.entries("output"))
        if (output.has("every"))
            output.refuse("every", "is a time, and with time.steady none passes; give output.steps");
    settings.table("series").set_default("steps", "1");
    const auto keys = settings.table("steady");
    steady = {keys.number("tolerance"), static_cast<int>(keys.integer("iterations"))};
}

bool Model::has_far_terms() const {
    return physics.currents || std::ranges::any_of(puffs, [](const Puff& puff) { return puff.held_density > 0; });
}

void Model::read_terms(const config::Section& model, const Mesh& mesh, bool is_steady) {
    physics.weno = model.text("advection") == "weno5" ? 5 : 3;
    physics.drifts = model.flag("drifts") ? 1 : 0;
    model.set_default("currents", physics.drifts == 1 ? "true" : "false");
    physics.currents = model.flag("currents");
    if (physics.drifts == 1 && !physics.currents)
        model.refuse("currents", "must be true with model.drifts, which need the potential");
    if (physics.currents) {
        physics.stretching = model.flag("stretching");
        physics.inertia = !is_steady && varies_along_field(mesh) && model.flag("electron_inertia") ? 1 : 0;
        // A mean field has next to none, and with it the steps would follow the electrons' thermal speed.
        model.set_default("polarisation_drift", mesh.is_torus && mesh.planes == 1 ? "false" : "true");
        physics.polarisation = model.flag("polarisation_drift") ? 1 : 0;
        physics.boussinesq_density = or_zero(model, "boussinesq_density");
        physics.induction = model.flag("induction");
    }
    if (physics.induction) {
        model.set_default("flutter", physics.drifts == 1 && mesh.planes > 1 ? "true" : "false");
        physics.flutter = model.flag("flutter");
        if (physics.flutter && (physics.drifts == 0 || mesh.planes == 1))
            model.refuse("flutter", "needs model.drifts, and several planes");
    }
    if (physics.drifts == 1) filter_width = model.number("filter");
    const auto frozen = model.texts("frozen");
    for (int n = 0; const char* name : {"density", "velocity", "ion_temperature", "electron_temperature"})
        physics.frozen[n++] = std::ranges::count(frozen, name) > 0;
}

// A key that is not read is refused, so those of terms that do not act are left alone.
void Model::read_collisions(const config::Section& collisions, const Mesh& mesh) {
    const bool has_links = varies_along_field(mesh);
    const bool electrons_conduct = has_links && !physics.holds_electron_temperature();
    const bool ions_conduct = has_links && !physics.holds_ion_temperature();
    if (electrons_conduct)
        physics.electron_conductivity = or_zero(collisions, "electron_conductivity") / elementary_charge;
    if (ions_conduct) physics.ion_conductivity = or_zero(collisions, "ion_conductivity") / elementary_charge;
    if (physics.is_mixed && physics.ion_conductivity > 0)
        collisions.refuse("ion_conductivity", "cannot replace the conductivities of several ions");
    if (electrons_conduct || ions_conduct) physics.flux_limit = collisions.number("flux_limit");
    if (has_links && !physics.holds_velocity()) physics.viscosity = collisions.number("viscosity");
    if (!physics.holds_ion_temperature() || !physics.holds_electron_temperature())
        physics.heat_exchange = collisions.number("heat_exchange");
    if (physics.is_mixed || (physics.currents && has_links) || physics.viscosity > 0 || physics.heat_exchange > 0 ||
        (electrons_conduct && physics.electron_conductivity == 0) || (ions_conduct && physics.ion_conductivity == 0))
        physics.coulomb_logarithm = or_zero(collisions, "coulomb_logarithm");
}

// WENO5 damps long waves less than extrapolated steps of second order make them grow.
void Model::read_steps(const config::Section& time) {
    largest_change = time.number("change");
    collapse = time.number("collapse");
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
        if (physics.is_mixed && std::ranges::count(species, segment_names.back(), &Species::name) > 0)
            segment.refuse("name", "is that of a species");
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
    physics.neutrals = neutrals.text("model") != "none";
    physics.kinetic = neutrals.text("model") == "kinetic";
    if (!physics.neutrals) return;
    if (has_boundary(mesh, beyond::wall)) {
        const auto read = [&](const char* key) -> const Setting& {
            return wall_.try_emplace(key, settings.table("wall"), key, config::Range{0, 1}).first->second;
        };
        read("recycling");
        read("albedo");
        if (!read("reflection").is_zero()) read("reflected_energy");
    }
    if (physics.kinetic)
        kinetic = {static_cast<int>(neutrals.integer("histories")), static_cast<int>(neutrals.integer("every")),
                   static_cast<int>(neutrals.integer("seed")), or_zero(neutrals, "scattering"),
                   neutrals.flag("molecules") ? settings.table("wall").number("temperature") / si::kelvin_per_ev : 0};
    else
        physics.neutral_diffusivity = or_zero(neutrals, "diffusivity");
    const bool only_molecules_start = kinetic.wall_temperature > 0 && !wall_.contains("reflected_energy") &&
                                      std::ranges::all_of(species, &Species::is_hydrogen);
    if (!only_molecules_start) {
        physics.neutral_energy = neutrals.number("energy");
        if (physics.kinetic && physics.neutral_energy == 0)
            neutrals.refuse("energy", "must be above zero for kinetic neutrals");
    }
    read_puffs(settings, mesh);
}

void Model::read_puffs(config::Case& settings, const Mesh& mesh) {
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
        const int cell = mesh.nearest_cell({at[0], at[1]});
        Nozzle nozzle{cell, mesh.cells[cell].mean().r, mesh.cells[cell].mean().z, {}};
        if (physics.kinetic && puff.has("direction")) {
            const auto way = puff.numbers("direction");
            const double size = way.size() == 3 ? std::hypot(way[0], way[1], way[2]) : 0;
            if (size == 0) puff.refuse("direction", "needs three numbers, not all zero");
            nozzle = {mesh.cell_at({at[0], at[1]}), at[0], at[1], {way[0] / size, way[2] / size, way[1] / size}};
            if (nozzle.cell < 0) puff.refuse("at", "must lie in the plasma's cells, for a puff with a direction");
        }
        puffs.push_back({puff.has("species") ? species.find(puff, "species") : 0, nozzle, Setting(puff, "rate"),
                         or_zero(puff, "hold_density"), holds ? puff.number("gain") : 0});
    }
}

void Model::read_solves(const config::Section& keys, const Mesh& mesh) {
    const auto add = [&](const std::string& system) {
        const std::string key = keys.has(system) ? system : "method";
        const std::string method = keys.text(key);
        if (std::ranges::count(linalg::SystemSolver::available_methods(), method) == 0)
            keys.refuse(key, fmt::format("is {}, which needs a build with PETSc", method));
        linalg::SolverChoice& choice = solvers_.at(system);
        choice.method = method;
        choice.tolerance = {.relative = keys.number("tolerance"),
                            .most_iterations = static_cast<int>(keys.integer("most_iterations"))};
        if (method != "native") choice.petsc_options = keys.text("petsc_options");
    };
    if (physics.viscosity > 0) add("viscosity");
    if (varies_along_field(mesh) && (!physics.holds_ion_temperature() || !physics.holds_electron_temperature()))
        add("conduction");
    if (physics.currents) add("potential");
    if (physics.neutrals && !physics.kinetic) add("neutrals");
    if (filter_width > 0) add("filter");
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
            (physics.weno + 1) / 2, !physics.kinetic};
}

void Model::check_faces(const Mesh& mesh) const {
    const FaceRules rules = face_rules();
    for (const Cell& cell : mesh.cells)
        for (int s = 0; s < side::count; ++s) {
            const Cell& other = cell.neighbours[s] >= 0 ? mesh.cells[cell.neighbours[s]] : cell;
            rules.transport(cell.middle(s), (cell.level + other.level) / 2, (cell.inside() + other.inside()) / 2);
            if (cell.neighbours[s] == beyond::wall) rules.wall(WallPatch(mesh, cell, s).at, cell);
        }
}

int Model::field_count() const {
    return physics.is_mixed ? field::of_ion(species.ions()) : field::count + (physics.induction ? 1 : 0);
}

std::map<int, exec::FieldInfo> Model::stored_fields() const {
    const auto names = field::names();
    std::map<int, exec::FieldInfo> stored;
    for (int which = 0; which < field::count; ++which) stored[which] = names[which];
    if (physics.induction) stored[field::vector_potential] = {"vector_potential", "T m"};
    if (!physics.is_mixed) return stored;
    for (const Species& kind : species) {
        if (physics.neutrals)
            stored[species.fields_of(kind, 1) + field::neutral_density] = {kind.name_of(0) + "_density", "m^-3"};
        for (int charge = 1; charge <= kind.element().charge; ++charge)
            for (const auto& [which, name] : {std::pair{field::density, "_density"},
                                              {field::velocity, "_velocity"},
                                              {field::ion_temperature, "_temperature"}})
                stored[species.fields_of(kind, charge) + which] = {kind.name_of(charge) + name, names[which].unit};
    }
    return stored;
}

CoreBoundary Model::core_at(double time, const Species& kind, int charge) const {
    const CoreBoundary main = core_at(time);
    if (kind.first_ion == 0) return main;
    const bool enters = kind.core_particles && charge == kind.element().charge;
    return {
        enters ? kind.core_particles->at_time(time) / wedges_ : 0, 0, 0, {0, 0, main.fixed.ti, charge * main.fixed.te}};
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
