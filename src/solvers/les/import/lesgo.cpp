// From lesgo.conf to a case. The fallbacks are LESGO's own defaults.
#include <regex>

#include "config/text.hpp"
#include "solvers/les/import/parts.hpp"
#include "solvers/les/lesgo/planes.hpp"

namespace flumen::les {
namespace {

namespace fs = std::filesystem;
using Numbers = std::vector<double>;

double positive_number(Entries& block, const std::string& key, double fallback) {
    const double value = block.number(key, fallback);
    if (value <= 0) block.refuse(key, "must be above 0");
    return value;
}

void import_domain(Conversion& conversion) {
    auto& [conf, draft, scales, box, density] = conversion;
    Entries& domain = conf["domain"];
    draft.table("[units]");
    draft.set("length", scales.length = positive_number(domain, "z_i", 1000));
    draft.set("velocity", scales.velocity = positive_number(conf["model"], "u_star", 0.45));
    if (conf.has("scalars"))
        draft.set("temperature", scales.temperature = positive_number(conf["scalars"], "t_scale", 300));

    draft.table("[mesh]");
    const Numbers cells{domain.number("nx", 64), domain.number("ny", 64), domain.number("nz", 64)};
    draft.set("cells", cells);
    box = {positive_number(domain, "lx", 2 * std::numbers::pi), 0, 0};
    const bool is_uniform = domain.logical("uniform_spacing");
    box[1] = is_uniform ? cells[1] * box[0] / cells[0] : positive_number(domain, "ly", 2 * std::numbers::pi);
    box[2] = is_uniform ? cells[2] * box[0] / cells[0] : positive_number(domain, "lz", 1);
    draft.set("upper", box.items);
    if (const int ranks = domain.whole("nproc", 1, 1 << 20, 1); std::fmod(cells[2], ranks) != 0)
        draft.note(fmt::format("{}: LESGO would round Nz down to a multiple of nproc; the case keeps {}",
                               domain.place("nz"), cells[2]));

    const auto is_cubic = [&](int axis) { return std::fabs(box[axis] / cells[axis] * cells[0] / box[0] - 1) < 1e-6; };
    import_solid(conversion, is_cubic(1) && is_cubic(2));
}

WallKind wall_kind(Conf& conf, bool is_top) {
    const char* key = is_top ? "ubc_mom" : "lbc_mom";
    const int kind = conf["flow_cond"].whole(key, 0, is_top ? 2 : 3, is_top ? 0 : 1);
    return kind == 3 || (kind == 1 && !conf["model"].logical("dns_bc", true)) ? WallKind::log_law
                                                                              : static_cast<WallKind>(kind);
}

bool has_wall(Conf& conf, WallKind kind) { return wall_kind(conf, false) == kind || wall_kind(conf, true) == kind; }

void import_walls(Conf& conf, Draft& draft) {
    Entries& flow = conf["flow_cond"];
    if (conf["model"].has("dns_bc"))
        draft.note(conf["model"].place("dns_bc") +
                   " is retired; it is taken to say whether a wall is no-slip or has the log law");
    for (const bool is_top : {false, true}) {
        draft.table(is_top ? "[top]" : "[bottom]");
        const WallKind kind = wall_kind(conf, is_top);
        const bool has_layer = !is_top && (flow.number("lbc_mom", 1) == 3 ||
                                           (kind == WallKind::log_law && flow.number("iwm_active", 0) == 1));
        draft.set("kind", has_layer ? "integral" : std::array{"free", "no_slip", "log_law"}[static_cast<int>(kind)]);
        if (kind == WallKind::no_slip) draft.set("velocity", Numbers{flow.number(is_top ? "utop" : "ubot", 0), 0});
        if (kind == WallKind::log_law) draft.set("roughness", flow.number("zo", 1e-4));
    }
}

void import_subgrid(Conf& conf, Draft& draft) {
    Entries& model = conf["model"];
    const bool has_log_law = has_wall(conf, WallKind::log_law);
    draft.table("[subgrid]");
    const int kind = model.logical("sgs", true) ? model.whole("sgs_model", 1, 5, 5) : 0;
    draft.set("model", std::array{"none", "smagorinsky", "dynamic", "scale_dependent", "lagrangian",
                                  "lagrangian_scale_dependent"}[kind]);
    if (kind == 1) draft.set("constant", model.number("co", 0.16));
    if (kind == 1) draft.set("damping_exponent", model.number("wall_damp_exp", 2));
    if (kind > 1) draft.set("interval", model.number("cs_count", 5));
    if (kind > 1) draft.set("first_step", model.number("dyn_init", 100));
    if (kind > 1 || has_log_law)
        draft.set("filter", std::array{"cutoff", "gaussian", "box"}[model.whole("ifilter", 1, 3, 1) - 1]);
}

void import_fluid(Conversion& conversion) {
    auto& [conf, draft, scales, box, density] = conversion;
    Entries& model = conf["model"];
    const bool has_no_slip = has_wall(conf, WallKind::no_slip);
    draft.table("[fluid]");
    if (model.logical("molec"))
        draft.set("viscosity", model.number("nu_molec", 1.14e-5) / (scales.length * scales.velocity));
    else if (has_no_slip)
        model.refuse("molec",
                     "must be .true. beside a no-slip wall; else viscosity would act on the wall and not in the fluid");
    draft.set("von_karman", model.number("vonk", 0.4));
    if (density) draft.set("density", *density);
}

void import_forcing(Conversion& conversion) {
    auto& [conf, draft, scales, box, density] = conversion;
    Entries& flow = conf["flow_cond"];
    draft.table("[forcing]");
    if (const Numbers force = mean_force(conf, draft, box[2]); !force.empty()) draft.set("mean", force);
    if (flow.logical("use_random_force")) {
        draft.set("random", flow.number("rms_random_force", 0.4));
        draft.set("random_last_step", std::max(0.0, flow.number("stop_random_force", 20000) - 1));
    }
    if (!flow.logical("use_sponge")) return;
    draft.table("[sponge]");
    draft.set("height", flow.number("sponge_height", 0.75));
    draft.set("frequency", flow.number("sponge_frequency", 3.9));
}

/// A table of time in seconds and of values, which repeats. Each column of values is multiplied by its factor.
std::vector<std::string> import_cycle(Conversion& conversion, const std::string& name,
                                      const std::vector<std::string>& columns, const Numbers& factors) {
    auto rows = read_rows(conversion.conf.folder() / (name + ".dat"), Table::Rows::rising,
                          {columns.size() + 1, columns.size() + 1});
    for (auto& row : rows) {
        row[0] /= conversion.scales.time();
        for (std::size_t n = 0; n < factors.size(); ++n) row[n + 1] *= factors[n];
    }
    const double period =
        positive_number(conversion.conf["coriolis"], "repeat_interval", 86400) / conversion.scales.time();
    return conversion.draft.add_time_table(name, columns, rows, fmt::format("mod(t, {})", period));
}

void import_coriolis(Conversion& conversion) {
    auto& [conf, draft, scales, box, density] = conversion;
    const double time = scales.time();
    if (Entries& model = conf["model"]; model.logical("coriolis_forcing")) {
        draft.note(model.place("coriolis_forcing") +
                   " is retired here, and taken as a fixed wind (ug, vg) in m/s, with coriol in 1/s");
        draft.table("[coriolis]");
        draft.set("frequency", model.number("coriol") * time);
        draft.set("speed", std::hypot(model.number("ug"), model.number("vg")) / scales.velocity);
        draft.set("angle", std::atan2(model.number("vg"), model.number("ug")) / degree);
        return;
    }
    Entries& block = conf["coriolis"];
    const int kind = block.whole("coriolis_forcing", 0, 3, 0);
    if (kind == 0) return;
    draft.table("[coriolis]");
    draft.set("frequency", block.number("fc", 1e-4) * time);
    if (kind == 3) {
        const auto values = import_cycle(conversion, "coriolis", {"speed", "angle"}, {1 / scales.velocity, 1 / degree});
        draft.set_toml("speed", values[0]);
        draft.set_toml("angle", values[1]);
        return;
    }
    draft.set("speed", block.number("g", 8) / scales.velocity);
    draft.set("angle", block.number("alpha", 0.78539816339) / degree);
    if (kind == 1) return;
    draft.set("steer_height", block.number("height_set", 100) / scales.length);
    draft.set("steer_angle", block.number("phi_set", 0) / degree);
    draft.set("steer_gains", Numbers{block.number("kp", 1e-4) * time, block.number("ki", 3.8e-8) * time * time,
                                     block.number("kd", 0)});
    draft.set("steer_last_step", std::max(0.0, block.number("pid_time", 0) - 1));
    draft.note(block.place("kp") +
               ", Ki and Kd are taken in seconds, as LESGO documents them; it scales them otherwise");
}

bool has_restart(const Conf& conf) { return fs::exists(lesgo_pieces(conf.folder() / "vel.out").front()); }

void import_heat(Conversion& conversion) {
    auto& [conf, draft, scales, box, density] = conversion;
    const bool has_log_bottom = wall_kind(conf, false) == WallKind::log_law;
    Entries& block = conf["scalars"];
    draft.table("[heat]");
    if (block.logical("passive_scalar")) {
        draft.set("buoyant", false);
    } else {
        draft.set("gravity", block.number("g", 9.81) * scales.time() / scales.velocity);
        draft.set("reference", 1);
    }
    if (conf["model"].logical("sgs", true)) draft.set("prandtl", block.number("pr_sgs", 0.5));
    const double lapse_rate = block.number("lapse_rate", 0) * scales.length / scales.temperature;
    draft.set("lapse_rate", lapse_rate);
    const bool is_flux = block.whole("lbc_scal", 0, 1, 0) == 1;
    const char* key = is_flux ? "surface_flux" : "surface_temperature";
    const double factor = 1 / (scales.temperature * (is_flux ? scales.velocity : 1));
    const bool conducts = conf["model"].logical("molec");
    if (conducts)
        draft.note(block.place() +
                   ": LESGO gives θ no molecular diffusion; here heat.diffusivity is the viscosity over 0.71");
    if (!is_flux && !has_log_bottom && !conducts)
        draft.note(block.place("lbc_scal") +
                   " passes no heat without the log law or viscosity, so the bottom is insulated");
    else if (block.logical("read_lbc_scal"))
        draft.set_toml(key, import_cycle(conversion, "lbc_scal", {key}, {factor})[0]);
    else
        draft.set(key, factor * (is_flux ? block.number("flux_bot", 0) : block.number("scal_bot", 300)));
    if (!is_flux && has_log_bottom) draft.set("roughness", block.number("zo_s", 1e-5));

    draft.table("[initial]");
    const Numbers heights = block.numbers("ic_z"), values = block.numbers("ic_theta");
    if (heights.size() != values.size() || heights.empty())
        block.refuse("ic_theta", fmt::format("has {} values for {} heights", values.size(), heights.size()));
    // A sum of ramps, each of which changes the slope at one height.
    std::string formula = fmt::format("{}", values[0] / scales.temperature);
    double slope = 0;
    for (std::size_t n = 0; n < heights.size(); ++n) {
        const bool is_last = n + 1 == heights.size();
        if (!is_last && heights[n + 1] <= heights[n]) block.refuse("ic_z", "must rise");
        const double next =
            is_last ? lapse_rate
                    : (values[n + 1] - values[n]) / (heights[n + 1] - heights[n]) * scales.length / scales.temperature;
        if (next != slope)
            formula += fmt::format(" + ({}) * max(0, z - ({}))", next - slope, heights[n] / scales.length);
        slope = next;
    }
    draft.set("temperature", formula);
    if (block.has("ic_no_vel_noise_z") && !has_restart(conf))
        draft.set("noise_height", block.number("ic_no_vel_noise_z") / scales.length);
}

void import_time(Conf& conf, Draft& draft) {
    Entries& time = conf["time"];
    draft.table("[time]");
    draft.set("steps", time.number("nsteps", 50000));
    if (time.logical("use_cfl_dt"))
        draft.set("cfl", time.number("cfl", 0.05));
    else
        draft.set("dt", time.number("dt", 2e-4));
    if (const double seconds = time.number("runtime", -1); seconds > 0) draft.set("wall_limit", seconds);
}

/// Follows the heat, whose last table is [initial].
void import_restart(const Conf& conf, Draft& draft) {
    if (!has_restart(conf)) return;
    const std::string folder = fs::absolute(conf.file()).parent_path().string();
    if (!conf.has("scalars")) draft.table("[initial]");
    draft.set("lesgo_restart", folder);
    draft.note(
        fmt::format("{}: the case starts from the restart files there, at t = 0. The states of turbines, "
                    "controllers and averages are not carried over",
                    folder));
}

class LesgoImporter : public run::Importer {
    bool recognises(const fs::path& file) const override {
        const std::regex first_block(R"(\s*domain\s*\{.*\s*)", std::regex::icase);
        const auto opens = [&](const std::string& line) { return std::regex_match(line.substr(0, 200), first_block); };
        return config::lower_case(file.extension().string()) == ".conf" ||
               std::ranges::any_of(config::lines_of(config::read_text(file)), opens);
    }

    run::ImportedCase convert(const fs::path& file, const std::string& prefix) const override {
        Draft draft(prefix, file.string(),
                    "Imported from LESGO. Lengths, speeds and temperatures are in the units of [units].", "les");
        Conf conf(file, draft.trail());
        Conversion conversion{conf, draft};
        import_domain(conversion);
        import_walls(conf, draft);
        import_subgrid(conf, draft);
        import_forcing(conversion);
        import_coriolis(conversion);
        import_inflow(conversion);
        if (conf.has("scalars")) import_heat(conversion);
        import_restart(conf, draft);
        const bool has_lines = import_lines(conversion);
        if (has_lines && conf.has("turbines"))
            draft.note(conf["turbines"].place() +
                       ": left out, as in LESGO, where the lines' forces replace the disks'");
        const bool has_disks = !has_lines && import_disks(conversion);
        import_fluid(conversion);
        import_time(conf, draft);
        import_outputs(conversion, has_disks);
        conf.report_unread(draft.result().notes);
        return draft.result();
    }
};

const run::Importers::Entry<LesgoImporter> lesgo{"lesgo.conf"};

}  // namespace
}  // namespace flumen::les
