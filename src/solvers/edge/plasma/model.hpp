// What a case says of the plasma: the terms, their coefficients, the boundaries and the sources.
#pragma once

#include <map>
#include <optional>

#include "config/case.hpp"
#include "exec/formula_set.hpp"
#include "linalg/planes/system_solver.hpp"
#include "solvers/edge/mesh/grid.hpp"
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

private:
    bool allows(double value) const { return std::isfinite(value) && range_.holds(value); }
    [[noreturn]] void refuse(double value, const std::string& where) const;

    config::Formula formula_;
    std::string place_;
    config::Range range_;
};

struct Puff {
    int cell;
    Setting rate;
    double held_density;  // or zero
    double gain;
};

class Model {
public:
    static std::vector<config::Key> keys();
    Model(config::Case& settings, const Mesh& mesh);

    FaceRules face_rules() const;
    CoreBoundary core_at(double time) const;
    const linalg::SolverChoice& solver(const std::string& system) const { return solvers_.at(system); }

    Physics physics;
    double filter_width = 0;
    int order = 0;
    double cfl = 0;
    double largest_change;
    double collapse;
    /// Particles, force, the ions' and the electrons' heating and, with currents, charge.
    exec::FormulaSet sources;
    bool sources_vary = false;
    std::vector<Puff> puffs;
    std::vector<std::string> segment_names;

private:
    void read_terms(const config::Section& model, const config::Section& collisions, const Mesh& mesh);
    void read_scheme(const config::Section& model, const config::Section& time);
    void read_segments(config::Case& settings, const Mesh& mesh);
    void read_core(const config::Section& core);
    void read_neutrals(config::Case& settings, const Mesh& mesh);
    void read_solvers(const config::Section& keys);

    int wedges_;
    std::map<std::string, Setting> transport_;
    std::map<std::string, Setting> wall_;
    std::vector<Setting> segments_;
    std::map<std::string, Setting> core_;
    std::map<std::string, linalg::SolverChoice> solvers_;
};

}  // namespace flumen::edge
