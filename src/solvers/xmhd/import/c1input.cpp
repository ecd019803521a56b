// `flumen import` for M3D-C1: the model, transport, the wall and time, and the fate of every other key.
#include <fmt/ranges.h>

#include <algorithm>

#include "config/text.hpp"
#include "solvers/xmhd/import/conversion.hpp"
#include "solvers/xmhd/sources/atoms.hpp"

namespace flumen::xmhd {
namespace {

/// Output, solvers, the mesh's files and first guesses; and keys that act only with others, which are carried over or
/// refused. A * ends the start of several.
constexpr const char* harmless =
    "iprint itimer irestart* iwrite_* ike_* ibh_* iglobal* iread_hdf5 iread_adios itemp_plot ntimers icalc_scalars "
    "ifout idouble_out ibdgp iveldif mag_probe* imag_probes flux_loop* iflux_loops xray_* int_pts_* imp_* jadv "
    "isurface regular max_ke equilibrate nskip pskip iskippc iteratephi irecalc_eta idiff idifv ksp_* solver_* "
    "num_iter iprecompute_metric ipressplit itemp icurv nonrect mesh_filename ipartitioned icsubtract extsubtract "
    "igs th_gs tol_gs sigma0 tcuro xnull xnull2 znull znull2 xmag* zmag* xlim* zlim* rzero bzero itaylor idevice "
    "maxn ln xzero zzero mpol ntor eps deex ihyp* ntime* dt thimp integrator isplitstep eta0 etar eta_fac "
    "eta_max eta_te_offset eta_vac eta_wall eta_gs "
    "tcur control_* beam_* pellet_* kprad_z kprad_nz pe_floor iset_pe_floor iconst_p iconst_n iconst_t iconst_bz "
    "ifbound denm gs_vertical_feedback* gs_radial_feedback*";

/// Keys that must have their defaults, where those are not zero.
const std::map<std::string, double> defaults{{"inertia", 1},
                                             {"ivform", 1},
                                             {"z_ion", 1},
                                             {"zeff", 1},
                                             {"iconst_bn", 1},
                                             {"inonormalflow", 1},
                                             {"irad_heating", 1},
                                             {"iadiabat", 1},
                                             {"itwofluid", 1},
                                             {"ieq_bdotgradt", 1},
                                             {"chiiner", 1},
                                             {"iwall_is_limiter", 1},
                                             {"k_fac", 1},
                                             {"kappaf", 1},
                                             {"kappai_fac", 1},
                                             {"kappari_fac", 1},
                                             {"ikappar_ni", 1},
                                             {"psiscale", 1},
                                             {"batemanscale", 1},
                                             {"bpscale", 1},
                                             {"vscale", 1},
                                             {"pscale", 1},
                                             {"bscale", 1},
                                             {"scale_ext_field", 1},
                                             {"tebound", -1},
                                             {"tibound", -1},
                                             {"eta_wallrz", -1},
                                             {"toroidal_pack_factor", 1},
                                             {"kprad_n0_denm_fac", 1}};

bool is_harmless(const std::string& key) {
    return std::ranges::any_of(config::split(harmless, ' '), [&](const std::string& word) {
        return word.ends_with('*') ? key.starts_with(word.substr(0, word.size() - 1)) : key == word;
    });
}

void account_for_the_rest(Conversion& to) {
    std::vector<std::string> dropped;
    std::vector<std::string> refused;
    for (const std::string& key : to.input.unread()) {
        const std::string& value = to.input.value(key);
        if (is_harmless(key) || config::fortran_number(value) == (defaults.contains(key) ? defaults.at(key) : 0))
            dropped.push_back(key);
        else
            refused.push_back(
                fmt::format("{} = {} is not supported, and would change the physics", to.input.place(key), value));
    }
    if (!refused.empty()) throw InputError("{}", fmt::join(refused, "\n"));
    if (to.input.number("iset_pe_floor") != 0) to.note("iset_pe_floor: xmhd has no floors; it caps the resistivity.");
    if (!dropped.empty())
        to.note(fmt::format("Not carried over, as they are off or leave the equations as they are: {}.",
                            fmt::join(dropped, ", ")));
}

void convert_resistivity(Conversion& to) {
    Namelist& input = to.input;
    const double factor = input.number("eta_fac", 1);
    double constant = 0;
    double spitzer = 0;
    if (to.choice("iresfunc", {0, 4}) == 0) {
        constant = factor * input.number("etar");
        spitzer = factor * input.number("eta0");
    } else {
        // me / (ne e² τe) is 1.0313e-4 lnΛ Te^-1.5 Ω m, with Te in eV.
        spitzer = factor * 1.0313e-4 * input.number("lambda_coulomb", 17) * std::pow(to.electronvolts(), -1.5) *
                  to.seconds() / (si::mu_0 * to.length_unit * to.length_unit);
    }
    if (constant != 0) to.set("eta", constant, "etar");
    to.has_spitzer = spitzer != 0;
    if (to.has_spitzer) {
        to.set("eta_spitzer", spitzer, "iresfunc");
        to.set("eta_max",
               (input.number("eta_max") > 0 ? input.number("eta_max") : input.number("eta_vac", 1)) - constant,
               "eta_max");
        to.carry("spitzer_offset", "eta_te_offset");
    }
    if (!to.has_zones) return;
    to.carry("eta_wall", "eta_wall", 1, 1e-3);
    to.carry("eta_vacuum", "eta_vac", 1, 1);
}

void convert_physics(Conversion& to) {
    Namelist& input = to.input;
    to.table("[model]");
    to.set("fields", std::array{"\"two\"", "\"four\"", "\"full\""}[to.fields - 1], "numvar");
    to.set("density", to.has_density, "idens");
    if (to.has_electron_pressure) to.set("electron_pressure", true, "ipres");

    to.table("[physics]");
    convert_resistivity(to);
    const double skin_depth = std::max(input.number("db"), 0.0);
    if (skin_depth > 0) to.set("d", skin_depth, "db");
    if (to.choice("gyro", {0, 1}) == 1 && skin_depth > 0) to.set("gyroviscosity", true, "gyro");
    if (to.fields == 3 || to.has_spitzer || skin_depth > 0) to.set("electron_share", to.electron_share, "pi0");
    to.carry("mu", "amu");
    if (input.number("amuc") != 0 && (to.fields == 3 || to.is_torus)) to.carry("mu_c", "amuc");
    to.carry("mu_parallel", "amupar");
    if (to.has_density) to.carry("diffusion", "denm");
    const bool heats = to.choice("iohmic_heating", {1, 0}) == 1;
    for (const auto& [key, from, ions] :
         {std::array{"kappa", "kappat", "kappai_fac"}, {"kappa_parallel", "kappar", "kappari_fac"}}) {
        // With one pressure, the ions' conductivity counts by their share of it.
        const double factor = to.has_electron_pressure ? 1 : input.number(ions, 1);
        if (input.number(from) != 0 && to.fields == 3)
            to.carry(key, from, to.electron_share + factor * (1 - to.electron_share));
    }
    if (input.number("gam") != 0 && to.fields == 3) to.carry("gamma", "gam");
    if (!heats && to.fields == 3) to.set("heating", false, "iohmic_heating");

    // M3D-C1's voltage is that against +φ.
    const bool is_controlled =
        to.choice("control_type", {-1, 1}) == 1 && !to.is_linear && input.number("eqsubtract") == 0;
    if (input.number("vloop") != 0 && !to.is_linear && !is_controlled) {
        if (input.number("eqsubtract") != 0) input.refuse("vloop", "is not supported with eqsubtract = 1");
        to.carry("loop_voltage", "vloop", -1);
    }
    if (!is_controlled) return;
    to.note("vloop: the control of the current sets the voltage from the first step.");
    to.table("[control]");
    to.set("current", input.number("tcur"), "tcur");
    for (const auto& [key, from] :
         {std::array{"proportional", "control_p"}, {"integral", "control_i"}, {"derivative", "control_d"}})
        to.carry(key, from, -1);
}

void convert_wall(Conversion& to) {
    Namelist& input = to.input;
    to.table("[wall]");
    const bool sticks = to.choice("inoslip_pol", {1, 0}) == 1;
    const bool holds_rotation = to.choice("inoslip_tor", {1, 0}) == 1;
    if (sticks && !holds_rotation && to.fields > 1) input.refuse("inoslip_tor", "needs inoslip_pol = 0 here");
    if (sticks) {
        to.set("flow", "\"no_slip\"", "inoslip_pol");
        to.note(
            "inoslip_pol: the whole flow stops at the wall. For M3D-C1's form of that, set wall.flow = "
            "\"no_slip_separate\".");
    }
    const bool varies = to.is_3d || (to.is_linear && input.number("ntor") != 0);
    const bool holds_density = input.number("iconst_n", 1) != 0;
    const bool holds_temperature = input.number("itemp") != 0 && input.number("iconst_t", 1) != 0;
    if (holds_temperature && to.has_density && !holds_density && to.fields == 3)
        input.refuse("iconst_n", "is not supported with a fixed temperature, iconst_t = 1");
    const bool holds_pressure = holds_temperature || input.number("iconst_p", 1) != 0;
    std::vector<std::string> fixed;
    for (const auto& [name, is_fixed] : {std::pair{"density", to.has_density && holds_density},
                                         {"pressure", to.fields == 3 && holds_pressure},
                                         {"electron_pressure", to.has_electron_pressure && holds_pressure},
                                         {"rotation", to.fields > 1 && holds_rotation && !sticks},
                                         {"toroidal_field", to.fields > 1 && input.number("iconst_bz") != 0},
                                         {"f", to.fields > 1 && varies && input.number("ifbound") == 1}})
        if (is_fixed) fixed.emplace_back(name);
    to.set("fixed", fmt::format("{}", fixed), "iconst_p");
    if (to.is_3d && !input.has("ifbound")) to.note("ifbound: the wall is a perfect conductor, as with ifbound = 2.");
}

void convert_impurity(Conversion& to) {
    if (to.choice("ikprad", {0, 1}) == 0) return;
    const auto atom = std::ranges::find(Atom::all(), to.input.number("kprad_z", 1), &Atom::protons);
    if (atom == Atom::all().end()) to.input.refuse("kprad_z", "is not supported: xmhd has carbon, neon and argon");
    if (to.field_unit != 1 || to.length_unit != 1)
        to.input.refuse("ikprad", "needs the defaults of b0_norm and l0_norm");
    to.table("[impurity]");
    to.set("element", fmt::format("\"{}\"", atom->name), "ikprad");
    to.carry("density", "kprad_nz");
    to.note(
        "ikprad: the atomic rates are not KPRAD's, and may differ from them by a factor of 3. The atoms diffuse, and "
        "the steps are those of the theta scheme, unsplit.");
}

void convert_time(Conversion& to) {
    Namelist& input = to.input;
    const bool is_steady = to.choice("itime_independent", {0, 1}) == 1;
    const bool has_applied_field = input.number("irmp") != 0;
    if (is_steady && !to.is_linear) input.refuse("itime_independent", "needs linear = 1");
    if (to.is_linear) {
        to.table("[linear]");
        to.set("n", input.number("ntor"), "ntor");
        to.set("method", is_steady ? "\"response\"" : has_applied_field ? "\"steps\"" : "\"eigenvalue\"", "linear");
        if (!is_steady && !has_applied_field)
            to.note("linear: the fastest mode is found as an eigenvalue, with no steps.");
        if (is_steady || !has_applied_field) return;
    } else if (const double size = input.number("eps", 0.01); size != 0 && input.number("irmp") != 2) {
        to.table("[initial]");
        const double wavenumber = to.is_torus ? input.number("nperiods", 1) : 1 / input.number("rzero", 1);
        to.set("stream_function",
               fmt::format("\"{}*sin(3*x + 2*z{})\"", size, to.is_3d ? fmt::format(" + {}*phi", wavenumber) : ""),
               "eps");
        to.note("eps: the first perturbation is one smooth wave, and not random.");
    }
    to.table("[time]");
    to.carry("dt", "dt", 1, 0.1);
    to.set("steps", input.number("ntimemax", 20), "ntimemax");
    const bool has_impurity = input.number("ikprad") != 0;
    const bool is_split = to.choice("isplitstep", {1, 0}) == 1 && !to.is_linear && !has_impurity;
    if (to.choice("integrator", {0, 1}) == 1 && !has_impurity) {
        to.set("scheme", "\"bdf2\"", "integrator");
    } else {
        to.set("scheme", is_split ? "\"split\"" : "\"theta\"", "isplitstep");
        to.carry("theta", "thimp", 1, 0.5);
    }
    to.table("[output]");
    to.carry("steps", "ntimepr", 1, 1);
    to.table("[series]");
    to.set("steps", 1, "");
}

class C1Input : public run::Importer {
public:
    bool recognises(const io::fs::path& file) const override {
        return config::lower_case(config::read_text(file)).find("&inputnl") != std::string::npos;
    }

    run::ImportedCase convert(const io::fs::path& file, const std::string& prefix) const override {
        Conversion to(file, prefix);
        for (const auto part : {convert_mesh, convert_physics, convert_wall, convert_equilibrium, convert_impurity,
                                convert_time, convert_coils, account_for_the_rest})
            part(to);
        return to.result;
    }
};

const run::Importers::Entry<C1Input> entry{"C1input"};

}  // namespace
}  // namespace flumen::xmhd
