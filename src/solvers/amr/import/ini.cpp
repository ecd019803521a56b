#include "solvers/amr/import/ini.hpp"

#include <algorithm>

#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::amr {
namespace {

/// Keys of Dyablo, some of them obsolete, that an import may leave unread.
constexpr std::string_view known_keys =
    "amr.epsilon_coarsen amr.epsilon_refine amr.error_max amr.error_min amr.load_balancing_frequency "
    "amr.loadbalance_coherent_levels amr.mass_coarsen amr.mass_refine amr.nboctspergroup amr.remap amr.use_block_data "
    "amr.velocity_coarsen amr.velocity_refine amr.downflow_sign amr.markers_kernel amr.cycle_frequency amr.bz "
    "amr.coarse_oct_resolution_z blast.blast_nz c91.seed c91.sigma dt.dt_kernel dt.parabolic_cfl gravity.gz hydro.cr "
    "hydro.problem hydro.smallc hydro.smalle hydro.smallp hydro.smallr hydro.updatetype hydro.well_balanced "
    "mesh.zmin mesh.zmax mesh.boundary_type_zmin mesh.boundary_type_zmax output.backend output.checkpoint "
    "output.outputdir output.outputprefix rt.nmodes rt.seed run.checkpoint_timeslice run.enable_checkpoint run.nlog "
    "run.noutput tri_layer.seed";

}  // namespace

Ini::Ini(const std::filesystem::path& file, config::Trail& trail) : Entries(file.string(), trail) {
    std::string section;
    int number = 0;
    for (const auto& whole_line : config::lines_of(config::read_text(file))) {
        const auto place = fmt::format("{}:{}", file.string(), ++number);
        const std::string line = config::trimmed(whole_line.substr(0, whole_line.find_first_of(";#")));
        const auto parting = line.find_first_of("=:");
        if (line.starts_with('[') && line.ends_with(']')) {
            section = config::trimmed(line.substr(1, line.size() - 2));
        } else if (parting != std::string::npos && !section.empty()) {
            const Entry entry{section + "." + config::trimmed(line.substr(0, parting)),
                              config::trimmed(line.substr(parting + 1)), place};
            std::string key = config::lower_case(entry.name);
            if (key == "kh.a" && entry.name.ends_with('A')) key = "kh.amplitude";  // the one pair that differs by case
            add(key, entry);
        } else if (!line.empty() && (!section.empty() || line.find('=') != std::string::npos)) {  // else it is a title
            throw InputError("{}: expected {}, not \"{}\"", place, section.empty() ? "a [section]" : "key = value",
                             line);
        }
    }
}

bool Ini::flag(const std::string& key, bool fallback) {
    const std::string value = word(key, fallback ? "true" : "false");
    if (value == "true" || value == "yes" || value == "on" || value == "1") return true;
    if (value != "false" && value != "no" && value != "off" && value != "0")
        refuse(key, fmt::format("must be true or false, not \"{}\"", value));
    return false;
}

std::string Ini::word(const std::string& key, const std::optional<std::string>& fallback) {
    return config::lower_case(text(key, fallback));
}

std::vector<std::string> Ini::describe_unread() const {
    auto known = config::split(known_keys, ' ');
    known.insert(known.end(), missed().begin(), missed().end());
    std::vector<std::string> notes;
    for (const auto& [key, entry] : unread()) {
        notes.push_back(std::ranges::count(known, key) != 0
                            ? fmt::format("{}: not carried over: {}", entry.place, entry.name)
                            : fmt::format("{}: unknown key \"{}\", not carried over{}", entry.place, entry.name,
                                          config::suggestion(key, known)));
    }
    return notes;
}

}  // namespace flumen::amr
