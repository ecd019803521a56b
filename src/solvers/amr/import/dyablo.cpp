// Converts Dyablo's .ini to a case.
#include <algorithm>
#include <cmath>

#include "config/text.hpp"
#include "solvers/amr/import/conversion.hpp"

namespace flumen::amr {
namespace {

using Names = std::vector<std::string>;

void refuse_missing_physics(Ini& ini) {
    const auto refuse_unless_none = [&](const char* key, const char* what) {
        if (ini.word(key, "none") != "none") ini.refuse(key, fmt::format("asks for {}, which is not imported", what));
    };
    refuse_unless_none("particles.update_position", "particles");
    refuse_unless_none("particles.update_density", "particles");
    if (ini.flag("cosmology.active", false))
        ini.refuse("cosmology.active", "asks for cosmology, which is not imported; see initial.kind = \"grafic\"");
    if (ini.flag("low_mach.rsst_enabled", false))
        ini.refuse("low_mach.rsst_enabled", "asks for a reduced speed of sound, which amr does not have");
    if (ini.flag("run.restart_enabled", false))
        ini.refuse("run.restart_enabled", "asks for a restart, and Dyablo's cannot be read");
    if (ini.number("run.tstart", 0) != 0) ini.refuse("run.tstart", "must be 0");
}

std::string boundary_at(Conversion& c, int axis, const char* end) {
    const auto key = fmt::format("mesh.boundary_type_{}{}", "xyz"[axis], end);
    const std::string type = c.ini.word(key, "absorbing");
    if (type == "absorbing" || type == "2") return "outflow";
    if (type == "periodic" || type == "3") return "periodic";
    if (type != "reflecting" && type != "1") c.ini.refuse(key, "must be reflecting, absorbing or periodic");
    return "reflecting";
}

/// Dyablo's levels count blocks. Returns ours, and the kinds of the upper and lower walls if they pass a given flux.
std::pair<int, Names> convert_mesh(Conversion& c, bool has_flux_walls) {
    const int first = c.ini.whole("amr.level_min", 0, 30);
    int levels = c.ini.whole("amr.level_max", first, first + 20, first + 3) - first;
    std::vector<std::int64_t> cells;
    std::vector<int> edges;
    for (int axis = 0; axis < c.dimensions; ++axis) {
        edges.push_back(
            c.ini.whole(fmt::format("amr.b{}", "xyz"[axis]), 1, 1024, axis == 2 ? std::optional(1) : std::nullopt));
        cells.push_back(
            std::int64_t{edges.back()} *
            c.ini.whole(fmt::format("amr.coarse_oct_resolution_{}", "xyz"[axis]), 1, 1 << first, 1 << first));
    }
    for (; levels > 0 && std::ranges::any_of(cells, [](std::int64_t n) { return n % 4 != 0; }); --levels)
        for (auto& count : cells) count *= 2;
    c.table("[mesh]");
    c.set("cells", cells);
    c.set("levels", levels);
    const int edge = edges.front();
    if (std::ranges::count(edges, edge) != c.dimensions || (edge != 4 && edge != 8 && edge != 16 && edge != 32))
        c.note_on("amr.bx", "gives blocks that amr does not have; it takes its own, with the same finest cells");
    else if (levels > 0)
        c.set("block", edge);

    std::vector<Names> boundaries;
    for (int axis = 0; axis < c.dimensions; ++axis) {
        c.lower[axis] = c.ini.number(fmt::format("mesh.{}min", "xyz"[axis]), 0);
        c.upper[axis] = c.ini.number(fmt::format("mesh.{}max", "xyz"[axis]), 1);
    }
    c.set("upper", std::vector(c.upper.begin(), c.upper.begin() + c.dimensions));
    c.set("lower", std::vector(c.lower.begin(), c.lower.begin() + c.dimensions));
    boundaries.reserve(c.lower.size());
    for (int axis = 0; axis < c.dimensions; ++axis)
        boundaries.push_back({boundary_at(c, axis, "min"), boundary_at(c, axis, "max")});
    const Names walls = has_flux_walls ? std::exchange(boundaries.back(), {"top", "bottom"}) : Names{};
    c.set("boundary", boundaries);
    if (levels > 0) {
        c.set("regrid_interval", c.ini.whole("amr.cycle_frequency", 1, 1 << 30, 1));
        c.set_toml("buffer", "0   # as in Dyablo");
    }
    return {levels, walls};
}

void convert_refinement(Conversion& c) {
    const std::string kernel = c.ini.word("amr.markers_kernel", "refinecondition_second_derivative_error");
    const auto thresholds = [&](const char* refine, double above, const char* coarsen, double below) {
        above = c.ini.number(refine, above);
        c.set("above", above);
        below = c.ini.number(coarsen, below);
        if (below < 0 || below > above)
            c.note_on(coarsen, fmt::format("becomes {}", std::clamp(below, 0.0, std::fabs(above))));
        c.set("below", std::clamp(below, 0.0, std::fabs(above)));
    };
    c.table("[[refine]]");
    if (kernel == "refinecondition_pseudo_gradient") {
        c.set("criterion", "gradient");
        c.set("fields", Names{"density"});
        thresholds("amr.epsilon_refine", 0.001, "amr.epsilon_coarsen", 0.002);
    } else if (kernel == "refinecondition_second_derivative_error") {
        c.set("criterion", "second_derivative");
        thresholds("amr.error_max", 0.8, "amr.error_min", 0.2);
    } else if (kernel == "refinecondition_downflows") {
        c.set("criterion", "downflow");
        c.set("down", c.ini.number("amr.downflow_sign", 1) > 0 ? "upper" : "lower");
        thresholds("amr.velocity_refine", 0.2, "amr.velocity_coarsen", -0.1);
    } else if (kernel == "refinecondition_mass") {
        c.set("criterion", "mass");
        thresholds("amr.mass_refine", 1, "amr.mass_coarsen", 0.1);
    } else {
        c.ini.refuse("amr.markers_kernel",
                     "must be RefineCondition_ with pseudo_gradient, second_derivative_error, downflows or mass");
    }
    if (c.near_start.empty()) return;
    c.table("[[refine]]");
    c.set("criterion", "region");
    c.set("where", c.near_start);
    c.set("until", 0);
}

/// Dyablo takes the mean density off the source, and holds the potential at zero on reflecting walls.
void convert_self_gravity(Conversion& c) {
    const std::string type = c.ini.word("gravity.gravity_type", "field");
    if (type != "field") c.ini.refuse("gravity.gravity_type", "must be field with GravitySolver_cg");
    c.table("[self_gravity]");
    c.set("constant", fmt::format("{} / (4 * pi)", c.ini.number("gravity.4_pi_g", 1)));
    bool has_walls = false;
    for (int face = 0; face < 2 * c.dimensions; ++face) {
        const std::string boundary = boundary_at(c, face / 2, face % 2 == 0 ? "min" : "max");
        if (boundary == "outflow")
            c.ini.refuse("gravity.solver",
                         "has no gradient of the potential at absorbing walls, which amr does not offer");
        has_walls = has_walls || boundary == "reflecting";
    }
    if (has_walls) c.set("walls", "zero");
    if (c.ini.has("gravity.cg_eps") && c.ini.number("gravity.cg_eps") < 1e-6)
        c.set("tolerance", c.ini.number("gravity.cg_eps"));
    else if (c.ini.has("gravity.cg_eps"))
        c.note_on("gravity.cg_eps", "becomes self_gravity.tolerance's default, 1e-6");
}

void convert_gravity(Conversion& c) {
    const std::string solver = c.ini.word("gravity.solver", "none");
    if (solver == "gravitysolver_cg") return convert_self_gravity(c);
    if (solver != "none") c.ini.refuse("gravity.solver", "must be none or GravitySolver_cg");
    const std::string type = c.ini.word("gravity.gravity_type", "none");
    if (type == "none" || type == "0") return;
    if (type != "constant_scalar" && type != "1")
        c.ini.refuse("gravity.gravity_type", "must be none or constant_scalar");
    for (int axis = 0; axis < c.dimensions; ++axis)
        c.gravity[axis] = c.ini.number(fmt::format("gravity.g{}", "xyz"[axis]), 0);
    c.table("[gravity]");
    c.set("acceleration", std::vector(c.gravity.begin(), c.gravity.begin() + c.dimensions));
}

bool asks_for_rk2(Conversion& c) { return c.ini.word("hydro.update", "").find("rk2") != std::string::npos; }

void convert_hydro(Conversion& c) {
    c.table("[hydro]");
    c.set("gamma", c.ini.number("hydro.gamma0", 1.4));
    const std::string update = c.ini.word("hydro.update", "hydroupdate_hancock");
    if ((update.find("mhd") != std::string::npos) != c.has_field)
        c.ini.refuse("hydro.update", c.has_field ? "must be an MHD update for this problem"
                                                 : "is for MHD, and the problem has no field");
    if (!asks_for_rk2(c) && update.find("hancock") == std::string::npos)
        c.note_on("hydro.update", "becomes MUSCL-Hancock, which is of second order");
    const std::string own = c.has_field ? "hlld" : "hllc";
    const std::string riemann = c.ini.word("hydro.riemann", own);
    c.set("riemann", riemann == "hll" ? riemann : own);
    if (riemann != "hll" && riemann != own) c.note_on("hydro.riemann", "becomes " + own);
    if (c.ini.has("hydro.slope_type")) c.set("limiter", c.ini.whole("hydro.slope_type", 1, 2) == 1 ? "minmod" : "mc");
}

void convert_diffusion(Conversion& c, const Names& flux_walls) {
    const bool conducts = c.ini.word("thermal_conduction.update", "none") != "none";
    const bool is_viscous = c.ini.word("viscosity.update", "none") != "none";
    if (conducts || is_viscous) c.table("[diffusion]");
    if (is_viscous) c.set("viscosity", c.ini.number("viscosity.mu", 0));
    if (conducts && c.ini.word("thermal_conduction.diffusivity_mode", "constant") == "analytical" &&
        c.ini.word("thermal_conduction.kappa_mode", "none") == "tri_layer") {
        const auto value = [&](const std::string& key, double fallback) {
            return c.ini.number("tri_layer." + key, fallback);
        };
        c.set("conductivity",
              fmt::format("{0} * ({1} + ({2}) * (1 + tanh(({3} - ({4})) / {6})) * (1 + tanh(({5} - {3}) / {6})) / 4)",
                          c.ini.number("thermal_conduction.kappa", 0), value("k2", 1), value("k1", 1) - value("k2", 1),
                          c.vertical(), value("z1", 0), value("z2", 1), value("transition_thickness", 0)));
    } else if (conducts) {
        if (c.ini.word("thermal_conduction.diffusivity_mode", "constant") != "constant")
            c.ini.refuse("thermal_conduction.diffusivity_mode",
                         "must be constant, or analytical with kappa_mode = tri_layer");
        c.set("conductivity", c.ini.number("thermal_conduction.kappa", 0));
    }
    if (flux_walls.empty()) return;
    if (!conducts || std::ranges::count(flux_walls, "periodic") != 0)
        c.ini.refuse("cooling.update", "is imported as a heat flux through walls, which needs walls and conduction");
    if (c.ini.word("cooling.ff_layer", "one_cell") != "one_cell") c.ini.refuse("cooling.ff_layer", "must be one_cell");
    for (int side = 0; side < 2; ++side) {
        c.table("[[boundary]]");
        c.set("name", side == 0 ? "top" : "bottom");
        c.set("kind", flux_walls[side]);
        c.set("heat_flux", (2 * side - 1) * c.ini.number("cooling.ff_fluxes", 0));
    }
}

void convert_output(Conversion& c) {
    c.table("[time]");
    c.set("scheme", asks_for_rk2(c) ? "rk2" : "hancock");
    if (const double end = c.ini.number("run.tend", 0); c.ini.flag("run.use_tend", end > 0)) c.set("end", end);
    c.set("steps", c.ini.whole("run.nstepmax", 0, 2'000'000'000, 1000));
    c.set("cfl", c.ini.number(c.ini.has("dt.hydro_cfl") ? "dt.hydro_cfl" : "hydro.cfl", 0.5));
    if (const double steps = c.ini.number("run.checkpoint_frequency", -1); steps > 0) {
        c.table("[checkpoint]");
        c.set("steps", steps);
    }

    c.table("[output]");
    if (!c.ini.flag("run.enable_output", true)) return c.set("enabled", false);
    if (const double every = c.ini.number("run.output_timeslice", -1); every > 0) c.set("every", every);
    if (const double steps = c.ini.number("run.output_frequency", -1); steps > 0) c.set("steps", steps);
    c.set("precision", c.ini.word("output.output_real_type", "float") == "double" ? "double" : "single");
    std::map<std::string, std::string> ours{{"rho", "density"},
                                            {"rho_vx", "velocity_x"},
                                            {"rho_vy", "velocity_y"},
                                            {"rho_vz", "velocity_z"},
                                            {"e_tot", "pressure"}};
    if (c.has_field) ours.insert({{"bx", "magnetic_x"}, {"by", "magnetic_y"}, {"bz", "magnetic_z"}});
    Names fields;
    for (const auto& typed : config::split(c.ini.word("output.write_variables", "rho"), ',')) {
        const std::string name = config::trimmed(typed);
        if (ours.contains(name))
            fields.push_back(ours.at(name));
        else if (name != "level")  // which every snapshot shows
            c.note_on("output.write_variables", fmt::format("names \"{}\", which is not written", name));
    }
    if (!fields.empty()) c.set("fields", fields);
}

class Dyablo : public run::Importer {
public:
    bool recognises(const io::fs::path& file) const override {
        return config::lower_case(file.extension().string()) == ".ini";
    }

    run::ImportedCase convert(const io::fs::path& file, const std::string& /*prefix*/) const override {
        Conversion c(file);
        refuse_missing_physics(c.ini);
        c.dimensions = c.ini.whole("mesh.ndim", 2, 3, 3);
        const std::string cooling = c.ini.word("cooling.update", "none");
        if (cooling != "none" && cooling != "coolingupdate_ff")
            c.ini.refuse("cooling.update", "must be none or CoolingUpdate_FF");
        c.trail().clear();
        const auto [levels, flux_walls] = convert_mesh(c, cooling != "none");
        convert_gravity(c);
        convert_problem(c);
        convert_hydro(c);
        convert_diffusion(c, flux_walls);
        if (levels > 0) convert_refinement(c);
        convert_output(c);
        std::ranges::copy(c.ini.describe_unread(), std::back_inserter(c.result().notes));
        return c.result();
    }
};

const run::Importers::Entry<Dyablo> dyablo{"Dyablo's .ini"};

}  // namespace
}  // namespace flumen::amr
