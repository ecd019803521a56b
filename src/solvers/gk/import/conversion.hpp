// What the parts of the import of GENE-X's parameters share.
#pragma once

#include <deque>
#include <set>

#include "config/namelist.hpp"
#include "run/solver.hpp"

namespace flumen::gk {

class Conversion {
public:
    Conversion(const io::fs::path& file, std::string file_prefix);

    /// A group of the main file, or of a species' own. A key of it that is neither read nor left out is refused.
    config::Namelist& group(const std::string& name) { return claim(files_.front(), name); }
    config::Namelist& group(const std::string& species, const std::string& name);
    std::vector<std::string> group_names();
    /// These keys do not change the physics.
    void leave_out(config::Namelist& group, std::initializer_list<const char*> keys);
    /// Refuses a text that is none of these; the first is its default.
    static std::string choice(config::Namelist& group, const std::string& key, const std::vector<std::string>& values);

    /// "[mesh]" or "[[species]]".
    void table(const std::string& heading);
    /// `from` is the place to blame.
    template <class Value>
    void set(const std::string& key, const Value& toml, const std::string& from) {
        add_line(fmt::format("{} = {}", key, toml), from);
    }
    void set_text(const std::string& key, const std::string& text, const std::string& from) {
        set(key, fmt::format("\"{}\"", text), from);
    }
    void note(std::string text) { result_.notes.push_back(std::move(text)); }
    /// Puts a file beside the case, and returns its name.
    std::string add_file(const std::string& name, std::string content);
    run::ImportedCase finish();

    io::fs::path file;
    // GENE-X's flux label and angles, as formulas.
    std::string rho;
    std::string phi = "phi";

private:
    config::Namelist& claim(config::NamelistFile& owner, const std::string& name);
    void add_line(const std::string& line, const std::string& from);

    std::string prefix_;
    std::deque<config::NamelistFile> files_;
    std::map<std::string, std::size_t> species_files_;
    std::set<const config::Namelist*> claimed_;
    std::set<std::pair<const config::Namelist*, std::string>> left_out_;
    run::ImportedCase result_;
};

/// Writes `[geometry]` or `[equilibrium]`, and `[mesh]`.
void convert_geometry(Conversion& to);

}  // namespace flumen::gk
