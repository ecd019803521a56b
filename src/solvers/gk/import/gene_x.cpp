// GENE-X's params_in.txt, with the file of each species. Its units are this solver's, but that a species' v is in
// sqrt(2 temp_scaling / m), and its mu in temp_scaling.
#include "atomic/constants.hpp"
#include "config/error.hpp"
#include "config/text.hpp"
#include "solvers/gk/import/conversion.hpp"

namespace flumen::gk {
namespace {

void convert_units(Conversion& to) {
    auto& keys = to.group("params_normalization");
    constexpr double proton = si::proton_mass / si::atomic_mass;
    to.table("[units]");
    for (const auto& [own, key, factor] : {std::tuple{"density", "n_ref", 1e19},
                                           {"temperature", "t_ref", 1e3},
                                           {"field", "b_ref", 1.0},
                                           {"length", "l_ref", 1.0},
                                           {"mass", "m_ref", proton}})
        to.set(own, fmt::format("{:.13g}", factor * keys.number(key, 1)), keys.place(key));
    to.leave_out(keys, {"p_ref"});
}

void convert_velocities(Conversion& to) {
    auto& mesh = to.group("params_mesh");
    const bool is_spectral = mesh.logical("use_vspectral");
    to.table("[velocity]");
    to.set(is_spectral ? "moments" : "points",
           fmt::format("[{}, {}]", mesh.integer("n_points_vp", 32), mesh.integer("n_points_mu", 16)),
           mesh.place("n_points_vp"));
    if (is_spectral) return to.leave_out(mesh, {"grid_type_mu", "length_vp", "length_mu"});
    const std::string rule = Conversion::choice(mesh, "grid_type_mu", {"gauss-laguerre", "quadratic", "uniform"});
    to.set_text("mu", rule == "uniform" ? rule : (rule == "quadratic" ? "sqrt" : "laguerre"),
                mesh.place("grid_type_mu"));
}

void convert_model(Conversion& to) {
    auto& keys = to.group("params_gyrokinetic_system");
    if (!keys.logical("with_rhs", true)) keys.refuse("with_rhs", "cannot be imported: gk always moves the plasma");
    Conversion::choice(keys, "flr_model", {"lwa"});
    to.table("[model]");
    for (const auto& [own, key, fallback] : {std::tuple{"flutter", "with_em_flutter", true},
                                             {"nonlinear_polarisation", "with_nlin_polarization", true},
                                             {"b_parallel", "with_bpar", false}})
        to.set(own, keys.logical(key, fallback), keys.place(key));

    auto& collisions = to.group("params_collisions");
    const std::string form = Conversion::choice(collisions, "coll_type", {"none", "bgk", "lbd", "lorentz", "fpl"});
    to.table("[collisions]");
    to.set_text("operator", form == "fpl" ? "landau" : form, collisions.place("coll_type"));
    to.leave_out(collisions, {"relx_type", "dens_floor", "temp_floor"});
    if (form == "bgk" || form == "lbd")
        to.note(
            "The collisions have Landau's friction and heat exchange at once; relx_type chooses one of them in "
            "GENE-X.");

    auto& boundary = to.group("params_bnd_cond");
    if (Conversion::choice(boundary, "bnd_cond_type", {"dirichlet", "neumann"}) == "neumann") {
        for (const char* key : {"freeze_dens", "freeze_even_mom"})
            if (boundary.logical(key))
                boundary.refuse(key, "cannot be imported: the boundary treats all moments alike");
        to.table("[boundary]");
        to.set_text("distribution", "zero_gradient", boundary.place("bnd_cond_type"));
    }
    to.leave_out(boundary, {"freeze_dens", "freeze_even_mom"});
    to.note(
        "The dissipation and the buffers are gk's own, which scale with the cells: see [dissipation] and [boundary].");
}

bool is_none(config::Namelist& group, const std::string& key) {
    return config::lower_case(group.text(key, "none")) == "none";
}

void refuse_sources_and_neutrals(Conversion& to) {
    auto& sources = to.group("params_source");
    for (int n = 1; n <= 4; ++n)
        if (const std::string key = fmt::format("source_type({})", n); !is_none(sources, key))
            sources.refuse(key, "cannot be imported: set it to none, and add a [[source]] to the case");
    auto& neutrals = to.group("params_neutrals_config");
    for (const char* key : {"neutrals_evolve_type", "neutrals_coupling_type"})
        if (!is_none(neutrals, key))
            neutrals.refuse(key, "cannot be imported: set it to none, and add [neutrals] to the case");
    for (const std::string& key : neutrals.unread()) to.leave_out(neutrals, {key.substr(0, key.find('(')).c_str()});
}

/// `quantity` is dens or temp.
void convert_profile(Conversion& to, const std::string& species, const std::string& quantity, const char* own) {
    auto& config = to.group(species, "params_species_config");
    const std::string kind = Conversion::choice(config, "profile_type_" + quantity, {"uniform", "cbc", "sine"});
    if (kind == "uniform") return to.set(own, 1, config.place("profile_type_" + quantity));
    auto& keys = to.group(species, fmt::format("params_profile_{}_{}", kind, quantity));
    if (kind == "cbc")
        return to.set_text(
            own,
            fmt::format("{0} * exp(-({1}) * {2} * tanh(({3} - {4}) / {2}))", keys.number("prefac", 1),
                        keys.number("kappa", 1), keys.number("delta", 0.04), to.rho, keys.number("center", 0.3)),
            keys.place("prefac"));
    to.set_text(own,
                fmt::format("{0} + ({1} - {0}) * cos(pi / 2 * min(max(({2} - {3}) / ({4} - {3}), 0), 1))^2",
                            keys.number("amp_min", 0), keys.number("amp_max", 1), to.rho, keys.number("rho_min", 0),
                            keys.number("rho_max", 1)),
                keys.place("amp_min"));
}

void convert_perturbation(Conversion& to, bool is_first) {
    auto& start = to.group("params_initial_condition");
    const std::string kind = Conversion::choice(start, "initial_perturbation", {"none", "noise", "mode"});
    if (kind == "noise") to.set_text("perturbation", "1e-3 * noise(x, y, z)", start.place("initial_perturbation"));
    if (!is_first) return;
    if (kind == "noise") to.note("The noise is the same for every species and velocity, so it starts without charge.");
    if (kind != "mode") return;
    auto& keys = to.group("params_set_mode");
    to.set_text(
        "perturbation",
        fmt::format("{} * exp(-(({} - {}) / {})^2) * cos({} * theta + ({}) * {})", keys.number("strength", 1), to.rho,
                    keys.number("mean_rho"), keys.number("sigma_rho"), keys.integer("poloidal_mode_number", 10),
                    keys.number("k_par", 4.17e-3) * keys.integer("toroidal_mode_number", 1), to.phi),
        keys.place("strength"));
}

void convert_species(Conversion& to) {
    auto& mesh = to.group("params_mesh");
    auto& keys = to.group("params_species");
    if (auto& start = to.group("params_initial_condition"); start.logical("use_canonical_maxw"))
        start.refuse("use_canonical_maxw",
                     "cannot be imported: set it to false, and then species.canonical in the case");
    const bool is_spectral = mesh.logical("use_vspectral");
    const int count = mesh.integer("n_points_sp", 2);
    if (count < 2 || count > 8) mesh.refuse("n_points_sp", "must be from 2 to 8");
    bool has_electrons = false;
    for (int n = 1; n <= count; ++n) {
        const auto item = [&](const char* key) { return fmt::format("{}({})", key, n); };
        const std::string name = keys.text(item("names"), n == 1 ? "protons" : (n == 2 ? "electrons" : ""));
        if (!config::is_identifier(name))
            keys.refuse(item("names"), "must be a name of letters, digits and underscores");
        const double mass = keys.number(item("masses"), n == 2 ? 0.5 : 1);
        const double charge = keys.number(item("charges"), n == 2 ? -1 : 1);
        const double scaling = keys.number(item("temp_scalings"), 1);
        auto& config = to.group(name, "params_species_config");
        Conversion::choice(config, "dist_initial_type", {"maxw", "maxw_vspec"});
        if (!config.logical("is_isotropic", true))
            config.refuse("is_isotropic", "cannot be imported: use species.perpendicular_temperature");
        if (auto& drift = to.group(name, "params_dist_initial_maxw_vspec");
            drift.number("drift_vpar") != 0 && is_spectral)
            drift.refuse("drift_vpar", "cannot be imported: use species.velocity");
        to.leave_out(config, {"profile_type_dens", "profile_type_temp_par", "profile_type_temp_perp"});

        to.table("[[species]]");
        to.set_text("name", name, keys.place(item("names")));
        to.set("mass", mass, keys.place(item("masses")));
        to.set("charge", charge, keys.place(item("charges")));
        // In both codes the electrons get the density that makes the plasma neutral.
        if (charge > 0 || std::exchange(has_electrons, true)) convert_profile(to, name, "dens", "density");
        convert_profile(to, name, "temp", "temperature");
        if (is_spectral) {
            to.set("reference_temperature", scaling, keys.place(item("temp_scalings")));
        } else {
            to.set("v_max", mesh.number("length_vp", 3) * std::sqrt(2 * scaling / mass), mesh.place("length_vp"));
            to.set("mu_max", mesh.number("length_mu", 9) * scaling, mesh.place("length_mu"));
        }
        convert_perturbation(to, n == 1);
    }
    to.leave_out(keys, {"names", "masses", "charges", "temp_scalings"});  // beyond n_points_sp
}

void convert_time(Conversion& to) {
    auto& keys = to.group("params_time_loop");
    if (keys.logical("run_mms")) keys.refuse("run_mms", "cannot be imported");
    if (keys.logical("start_from_checkpoint"))
        to.note("GENE-X's checkpoints are not read: the case starts from the profiles.");
    const double dt = keys.number("dt", 0.01);
    to.table("[time]");
    to.set("end", fmt::format("{:.12g}", dt * keys.integer("n_timesteps", 10)), keys.place("n_timesteps"));
    to.table("[output]");
    to.set("every", fmt::format("{:.12g}", dt * keys.integer("steps_diagnostics", 10)),
           keys.place("steps_diagnostics"));
    to.leave_out(keys, {"wrap_up_time", "steps_checkpoint", "time_stepping_scheme", "n_stages_pirock"});
    to.note("gk chooses its own step; dt sets only the end and the time between snapshots.");
}

class GeneX : public run::Importer {
public:
    bool recognises(const io::fs::path& file) const override {
        return config::lower_case(config::read_text(file)).find("&params_mesh") != std::string::npos;
    }

    run::ImportedCase convert(const io::fs::path& file, const std::string& prefix) const override {
        Conversion to(file, prefix);
        refuse_sources_and_neutrals(to);
        convert_units(to);
        convert_geometry(to);
        convert_velocities(to);
        convert_model(to);
        convert_species(to);
        convert_time(to);
        return to.finish();
    }
};

const run::Importers::Entry<GeneX> entry{"GENE-X's params_in.txt"};

}  // namespace
}  // namespace flumen::gk
