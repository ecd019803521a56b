#include "solvers/les/import/conf.hpp"

#include "config/text.hpp"

namespace flumen::les {
namespace {

struct BlockKeys {
    std::string known;
    std::string retired{};
};

std::string recording_keys() {
    std::string keys;
    for (const char* what : {"tavg", "point", "domain", "xplane", "yplane", "zplane"})
        keys += fmt::format(" {0}_calc {0}_nstart {0}_nend {0}_nskip", what);
    return keys + " point_loc xplane_loc yplane_loc zplane_loc";
}

/// A block with no known keys is retired as a whole.
const std::map<std::string, BlockKeys>& block_keys() {
    static const std::map<std::string, BlockKeys> all{
        {"domain", {"nproc nx ny nz z_i lx ly lz uniform_spacing"}},
        {"model",
         {"sgs_model wall_damp_exp cs_count dyn_init co ifilter u_star vonk sgs molec nu_molec",
          "coriolis_forcing coriol ug vg dns_bc"}},
        {"coriolis", {"coriolis_forcing fc g alpha pid_time phi_set height_set kp ki kd repeat_interval"}},
        {"time", {"nsteps runtime use_cfl_dt cfl dt cumulative_time"}},
        {"flow_cond",
         {"lbc_mom ubc_mom ubot utop use_sponge sponge_frequency sponge_height zo inflow_type fringe_region_end "
          "fringe_region_len "
          "inflow_velocity up_in ti_out lx_hit ly_hit lz_hit nx_hit ny_hit nz_hit u_file v_file w_file "
          "sampling_region_end shift_n "
          "use_mean_p_force eval_mean_p_force mean_p_force_x mean_p_force_y use_random_force stop_random_force "
          "rms_random_force",
          "inflow mean_p_force iwm_active"}},
        {"output",
         {"wbase nenergy lag_cfl_count checkpoint_data checkpoint_nskip" + recording_keys(),
          "spectra_calc spectra_nstart spectra_nend spectra_nskip spectra_loc"}},
        {"level_set",
         {"global_ca_calc global_ca_nskip vel_bc use_log_profile use_enforce_un physbc use_smooth_tau "
          "use_extrap_tau_log "
          "use_extrap_tau_simple use_modify_dutdn lag_dyn_modify_beta smooth_mode zo_level_set use_trees"}},
        {"turbines",
         {"num_x num_y orientation stag_perc dia_all height_all thk_all theta1_all theta2_all ct_prime read_param "
          "dyn_theta1 dyn_theta2 "
          "dyn_ct_prime use_rotation tip_speed_ratio t_avg_dim alpha1 alpha2 filter_cutoff adm_correction tbase",
          "alpha ct_noprime trunc turbine_cumulative_time"}},
        {"scalars",
         {"lbc_scal scal_bot flux_bot read_lbc_scal lapse_rate ic_z ic_theta ic_no_vel_noise_z g zo_s t_scale "
          "passive_scalar pr_sgs"}},
        {"sgs_hist", {}},
        {"rns_ls", {}},
        {"cyl_skew_ls", {}},
    };
    return all;
}

}  // namespace

Conf::Conf(const std::filesystem::path& file, Trail& trail) : file_(file), trail_(trail) {
    std::string open;
    int number = 0;
    for (const auto& raw : config::lines_of(config::read_text(file))) {
        const auto place = fmt::format("{}:{}", file.string(), ++number);
        const std::string line = config::trimmed(raw.substr(0, raw.find('!')));
        const auto equals = line.find('=');
        if (line.empty()) continue;
        if (line.ends_with('{')) {
            if (!open.empty())
                throw InputError("{}: the block that starts at {} has not been closed with }}", place, given_.at(open));
            const std::string name = config::trimmed(line.substr(0, line.size() - 1));
            open = config::lower_case(name);
            std::vector<std::string> names;
            for (const auto& [known, keys] : block_keys()) names.push_back(known);
            if (!block_keys().contains(open))
                throw InputError("{}: unknown block \"{}\"{}", place, name, config::suggestion_or_list(open, names));
            given_.try_emplace(open, place);
            blocks_.try_emplace(open, fmt::format("{}: {}", place, name), trail);
        } else if (line == "}" && !open.empty()) {
            open.clear();
        } else if (equals != std::string::npos && !open.empty()) {
            if (const BlockKeys& keys = block_keys().at(open); !keys.known.empty())
                blocks_.at(open).add_known(
                    {config::trimmed(line.substr(0, equals)), config::trimmed(line.substr(equals + 1)), place},
                    keys.known, keys.retired);
        } else if (!given_.empty() || equals != std::string::npos) {  // else it is a title
            throw InputError("{}: expected {}, not \"{}\"", place,
                             open.empty() ? "a block, NAME {" : "key = value, or }", line);
        }
    }
    if (!open.empty()) throw InputError("{}: this block is never closed with }}; is the file cut?", given_.at(open));
    for (const char* block : {"domain", "model", "time", "flow_cond", "output"})
        if (!has(block)) throw InputError("{}: has no block {}; is the file cut?", file.string(), block);
}

void Conf::report_unread(std::vector<std::string>& notes) const {
    for (const auto& [name, entries] : blocks_) {
        if (block_keys().at(name).known.empty())
            notes.push_back(entries.place() + ": not carried over: LESGO has retired this block");
        entries.report_unread(notes);
    }
}

}  // namespace flumen::les
