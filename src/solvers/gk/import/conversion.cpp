#include "solvers/gk/import/conversion.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::gk {
namespace {

/// Groups that tune GENE-X's own methods, or that act only if a key of another group chooses them.
bool is_harmless(const std::string& group) {
    return std::ranges::any_of(
        std::array{"gpu_offload", "parallelization", "time_split", "numerical_scheme", "field_solve", "diagnostics",
                   "devtools", "mms", "bsg", "set_", "neutrals", "source_", "profile_", "dist_initial_"},
        [&](const std::string& start) { return group.starts_with("params_" + start); });
}

}  // namespace

Conversion::Conversion(const io::fs::path& main_file, std::string file_prefix)
    : file(main_file), prefix_(std::move(file_prefix)) {
    files_.emplace_back(config::read_text(file), file.string());
    add_line("# Imported from GENE-X's parameters", file.string());
    set_text("solver", "gk", file.string());
}

config::Namelist& Conversion::claim(config::NamelistFile& owner, const std::string& name) {
    claimed_.insert(&owner.group(name));
    return owner.group(name);
}

config::Namelist& Conversion::group(const std::string& species, const std::string& name) {
    if (!species_files_.contains(species)) {
        const char* ending = file.stem().string().ends_with("_out") ? "_out" : "";
        const io::fs::path path = file.parent_path() / fmt::format("params_{}{}.txt", species, ending);
        if (!io::fs::exists(path))
            note(fmt::format("There is no {}, so {} are uniform, as in GENE-X.", path.string(), species));
        species_files_[species] = files_.size();
        files_.emplace_back(io::fs::exists(path) ? config::read_text(path) : "", path.string());
    }
    return claim(files_[species_files_.at(species)], name);
}

std::vector<std::string> Conversion::group_names() {
    std::vector<std::string> names;
    for (const config::Namelist& one : files_.front().groups()) names.push_back(one.name());
    return names;
}

void Conversion::leave_out(config::Namelist& group, std::initializer_list<const char*> keys) {
    for (const char* key : keys) left_out_.emplace(&group, key);
}

std::string Conversion::choice(config::Namelist& group, const std::string& key,
                               const std::vector<std::string>& values) {
    std::string value = config::lower_case(group.text(key, values.front()));
    if (std::ranges::count(values, value) == 0)
        group.refuse(key, fmt::format("cannot be imported; these can: {}", fmt::join(values, ", ")));
    return value;
}

void Conversion::add_line(const std::string& line, const std::string& from) {
    result_.text += line + "\n";
    result_.origins.push_back(from);
}

void Conversion::table(const std::string& heading) {
    add_line("", file.string());
    add_line(heading, file.string());
}

std::string Conversion::add_file(const std::string& name, std::string content) {
    result_.side_files[prefix_ + name] = std::move(content);
    return prefix_ + name;
}

run::ImportedCase Conversion::finish() {
    for (config::NamelistFile& one : files_)
        for (const config::Namelist& group : one.groups()) {
            std::vector<std::string> names;
            for (const std::string& key : group.unread()) {
                const std::string name = key.substr(0, key.find('('));
                if (claimed_.contains(&group) ? !left_out_.contains({&group, name}) : !is_harmless(group.name()))
                    group.refuse(key, fmt::format("in &{} is unknown to the importer, and may change the physics",
                                                  group.name()));
                if (std::ranges::count(names, name) == 0) names.push_back(name);
            }
            if (!names.empty())
                note(fmt::format("Not carried over from &{}: {}", group.name(), fmt::join(names, ", ")));
        }
    return std::move(result_);
}

}  // namespace flumen::gk
