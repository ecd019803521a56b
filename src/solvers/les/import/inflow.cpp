// What drives LESGO's flow along x: the mean force, and the inflow with its box of turbulence or its precursor.
#include "config/fortran_text.hpp"
#include "config/text.hpp"
#include "solvers/les/import/parts.hpp"

namespace flumen::les {
namespace {

namespace fs = std::filesystem;
using Numbers = std::vector<double>;

/// Only its name tells LESGO's "blue" domain from the "red" one that feeds it. Empty if it has no such name.
fs::path red_file(const Conf& blue) {
    const fs::path file = fs::absolute(blue.file());
    const std::string stem = file.stem().string();
    if (file.parent_path().filename() == "blue") return file.parent_path().parent_path() / "red" / file.filename();
    if (!stem.ends_with("blue")) return {};
    return file.parent_path() / (stem.substr(0, stem.size() - 4) + "red" + file.extension().string());
}

void import_precursor(Conversion& conversion) {
    Conf& conf = conversion.conf;
    Draft& draft = conversion.draft;
    const fs::path file = red_file(conf);
    if (!fs::exists(file))
        conf["flow_cond"].refuse(conf["flow_cond"].has("inflow") ? "inflow" : "inflow_type",
                                 "asks for a precursor, whose file must be red/lesgo.conf beside blue/, or end in red "
                                 "where this one ends in blue");
    Conf red(file, draft.trail());
    const std::map<std::string, std::string> shared{
        {"domain", "ny nz z_i ly lz uniform_spacing"},
        {"model", "sgs_model wall_damp_exp cs_count co ifilter u_star vonk sgs molec nu_molec coriolis_forcing dns_bc"},
        {"coriolis", "coriolis_forcing fc"},
        {"flow_cond", "lbc_mom ubc_mom ubot utop use_sponge"},
        {"scalars", "lbc_scal scal_bot flux_bot lapse_rate t_scale passive_scalar"}};
    const auto value = [](Entries block, const std::string& key) {  // a copy, so that the key does not count as read
        const std::string word = config::lower_case(block.text(key, ""));
        const auto number = config::fortran_number(word);
        return number ? fmt::format("{}", *number) : word;
    };
    for (const auto& [block, keys] : shared)
        for (const auto& key : config::words_of(keys))
            if (value(red[block], key) != value(conf[block], key))
                red[block].refuse(
                    key, fmt::format("differs from {}, and the two domains must share it", conf[block].place(key)));
    const double columns = red["domain"].number("nx", 64);
    const double spacing = conversion.box[0] / conf["domain"].number("nx", 64);
    if (std::fabs(red["domain"].number("lx", 2 * std::numbers::pi) / (columns * spacing) - 1) > 1e-9)
        red["domain"].refuse("lx", "gives cells of another length than the main domain's");

    draft.table("[precursor]");
    draft.set("columns", columns);
    const Numbers force = mean_force(red, draft, conversion.box[2]);
    draft.set("forcing", force.empty() ? Numbers{0, 0} : force);
    if (const double roughness = red["flow_cond"].number("zo", 1e-4); roughness != conf["flow_cond"].number("zo", 1e-4))
        draft.set("roughness", roughness);
    draft.note(file.string() +
               ": the precursor takes its length, force and roughness from here, and all else from the main file");
}

void import_box(Conf& conf, Draft& draft) {
    Entries& flow = conf["flow_cond"];
    std::vector<std::string> files;
    for (const char* key : {"u_file", "v_file", "w_file"})
        files.push_back(Draft::quoted(fs::absolute(conf.folder() / flow.text(key)).lexically_normal().string()));
    draft.set_toml("box_files", fmt::format("[{}]", fmt::join(files, ", ")));
    draft.set("box_points", Numbers{flow.number("nx_hit"), flow.number("ny_hit"), flow.number("nz_hit")});
    draft.set("box_size", Numbers{flow.number("lx_hit"), flow.number("ly_hit"), flow.number("lz_hit")});
    draft.set("intensity", flow.number("ti_out"));
}

}  // namespace

Numbers mean_force(Conf& conf, Draft& draft, double height) {
    Entries& flow = conf["flow_cond"];
    if (!flow.logical("use_mean_p_force", true)) return {};
    if (flow.has("mean_p_force")) draft.note(flow.place("mean_p_force") + " is retired, and taken as mean_p_force_x");
    Numbers force{flow.number(flow.has("mean_p_force") ? "mean_p_force" : "mean_p_force_x", 1),
                  flow.number("mean_p_force_y", 0)};
    if (!flow.logical("eval_mean_p_force")) return force;
    const double size = std::hypot(force[0], force[1]);
    if (size == 0) flow.refuse("eval_mean_p_force", "needs a direction, and both components of the force are 0");
    return {force[0] / (size * height), force[1] / (size * height)};
}

void import_inflow(Conversion& conversion) {
    Conf& conf = conversion.conf;
    Draft& draft = conversion.draft;
    Entries& flow = conf["flow_cond"];
    enum : std::uint8_t { periodic, uniform, box, shifted, precursor };
    int kind = flow.whole("inflow_type", periodic, precursor, periodic);
    if (flow.logical("inflow")) {
        kind = red_file(conf).empty() ? uniform : precursor;
        draft.note(fmt::format("{} is retired, and taken as inflow_type = {}", flow.place("inflow"), kind));
    }
    if (kind == periodic) return;

    draft.table("[inflow]");
    draft.set("kind", std::array{"periodic", "uniform", "box", "shifted", "precursor"}[kind]);
    draft.set("end", flow.number("fringe_region_end", 1));
    draft.set("length", flow.number("fringe_region_len", 0.125));
    if (kind == uniform || kind == box)
        draft.set("velocity", flow.number("inflow_velocity", 1));
    else
        draft.set("sample_end", flow.number("sampling_region_end", 0.625));
    if (kind == box) import_box(conf, draft);
    if (kind == precursor) import_precursor(conversion);
    if (kind != shifted) return;
    const double rows = conf["domain"].number("ny", 64), shift = std::fmod(std::fabs(flow.number("shift_n", 1)), rows);
    draft.set("shift", std::max(1.0, std::min(shift, rows - shift)));
}

}  // namespace flumen::les
