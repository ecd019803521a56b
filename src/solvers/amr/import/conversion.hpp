// The case that an import of Dyablo's .ini writes, line by line, with the place that each line came from.
#pragma once

#include <fmt/ranges.h>

#include <array>

#include "run/solver.hpp"
#include "solvers/amr/import/ini.hpp"

namespace flumen::amr {

struct Conversion {
    explicit Conversion(const std::filesystem::path& file) : ini(file, trail) {}

    config::Trail trail;
    Ini ini;
    run::ImportedCase result{};
    int dimensions = 3;
    std::array<double, 3> lower{};
    std::array<double, 3> upper{};
    std::array<double, 3> gravity{};
    bool has_field = false;
    std::string near_start{};  // a formula for where the first mesh must be fine, if the base grid could miss it

    void line(const std::string& text) {
        result.text += text + "\n";
        result.origins.push_back(trail.empty() ? ini.place() : fmt::format("{}", fmt::join(trail, ", ")));
        trail.clear();
    }
    void table(const std::string& heading) {
        result.text += "\n" + heading + "\n";
        result.origins.resize(result.origins.size() + 2, result.origins.front());
    }
    /// Numbers and lists of numbers; strings and lists of them get quotes.
    template <class T>
    void set(const char* key, const T& value) {
        if constexpr (std::is_convertible_v<T, std::string>)
            line(fmt::format("{} = \"{}\"", key, value));
        else
            line(fmt::format("{} = {}", key, value));
    }
    void note(const std::string& key, const std::string& text) { result.notes.push_back(ini.place(key) + " " + text); }

    /// The last axis, which is the vertical.
    char vertical() const { return "xyz"[dimensions - 1]; }
};

/// Writes [initial], and [background] and [mhd] where the problem has them.
void convert_problem(Conversion& conversion);

}  // namespace flumen::amr
