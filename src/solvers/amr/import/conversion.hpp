// What the parts of an import of Dyablo's .ini share.
#pragma once

#include <array>

#include "importing/draft.hpp"
#include "solvers/amr/import/ini.hpp"

namespace flumen::amr {

struct Conversion : importing::Draft {
    explicit Conversion(const std::filesystem::path& file)
        : Draft("", file.string(), "Imported from Dyablo", "amr"), ini(file, trail()) {}

    Ini ini;
    int dimensions = 3;
    std::array<double, 3> lower{};
    std::array<double, 3> upper{};
    std::array<double, 3> gravity{};
    bool has_field = false;
    std::string near_start{};  // a formula for where the first mesh must be fine, if the base grid could miss it

    void note_on(const std::string& key, const std::string& text) { note(ini.place(key) + " " + text); }

    /// The last axis, which is the vertical.
    char vertical() const { return "xyz"[dimensions - 1]; }
};

/// Writes [initial], and [background] and [mhd] where the problem has them.
void convert_problem(Conversion& conversion);

}  // namespace flumen::amr
