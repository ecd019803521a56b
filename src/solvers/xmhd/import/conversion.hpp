// What the parts of the import of a C1input share.
#pragma once

#include "config/namelist.hpp"
#include "config/table.hpp"
#include "run/solver.hpp"
#include "solvers/xmhd/physics/units.hpp"

namespace flumen::xmhd {

using config::Namelist;
using config::Table;

struct Conversion {
    Conversion(const std::filesystem::path& file, std::string file_prefix);

    /// "[mesh]" or "[[coil]]".
    void table(const std::string& heading);
    /// `from` is the key of C1input to blame.
    template <class Value>
    void set(const std::string& key, const Value& toml, const std::string& from) {
        add_line(fmt::format("{} = {}", key, toml), from);
    }
    /// Carries a number over, times a factor, unless it is zero.
    void carry(const std::string& key, const std::string& from, double factor = 1, double fallback = 0);
    void note(std::string text) { result.notes.push_back(std::move(text)); }
    /// Puts a file beside the case, and returns its name in quotes.
    std::string add_file(const std::string& name, std::string content);
    /// Refuses a key that has none of these values; the first is its default.
    int choice(const std::string& key, const std::vector<int>& values);

    Namelist input;
    std::filesystem::path folder;
    std::string prefix;
    run::ImportedCase result;

    // In T and m. The case keeps M3D-C1's units.
    double field_unit;
    double length_unit;
    Units units;
    double seconds() const { return units.seconds() * length_unit / field_unit; }
    double electronvolts() const { return units.electronvolts() * field_unit * field_unit; }

    int fields;  // numvar
    bool is_torus;
    bool is_linear;
    bool is_3d;
    bool has_zones;
    bool has_density;
    bool has_electron_pressure;
    bool has_spitzer = false;
    double electron_share;

private:
    void add_line(const std::string& line, const std::string& from);
};

/// The rows of numbers in a file, each with at least `least`. Rows that start with no number are titles or comments.
std::vector<std::vector<double>> read_rows(const std::filesystem::path& file, std::size_t least);

void convert_mesh(Conversion& to);
void convert_equilibrium(Conversion& to);
void convert_coils(Conversion& to);

}  // namespace flumen::xmhd
