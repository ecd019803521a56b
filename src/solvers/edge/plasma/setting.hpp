// Formulas of a case, and their variables.
#pragma once

#include "config/section.hpp"
#include "solvers/edge/plasma/stage.hpp"

namespace flumen::edge {

/// The variables of formulas. Those of maps are the first `place_variables`, and sources have all.
using Variables = Vec<double, 16>;
inline constexpr int place_variables = 8;
std::vector<std::string> variable_names(int count);

FLUMEN_INLINE Variables variables_at(double r, double z, double third, double level, double inside, double time = 0,
                                     const Primitives& gas = {}, double potential = 0, double atoms = 0,
                                     double radial_drift = 0) {
    return {r,    z,     r,     z,      level,  inside,    third, third,
            time, gas.n, gas.u, gas.te, gas.ti, potential, atoms, radial_drift};
}

/// A number of the case that may vary, and is checked wherever it is used.
class Setting {
public:
    Setting(const config::Section& section, const std::string& key, config::Range range = {.least = 0})
        : formula_(section.field(key)), place_(section.place(key)), range_(range) {}

    double operator()(const Variables& at) const;
    double at_time(double time) const;
    bool is_zero() const { return formula_.variables_used() == 0 && formula_() == 0; }

private:
    bool allows(double value) const { return std::isfinite(value) && range_.holds(value); }
    [[noreturn]] void refuse(double value, const std::string& where) const;

    config::Formula formula_;
    std::string place_;
    config::Range range_;
};

}  // namespace flumen::edge
