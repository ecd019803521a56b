// What a case says of the plasma: the terms, their coefficients, the boundaries and the sources.
#pragma once

#include <map>
#include <optional>

#include "config/case.hpp"
#include "exec/formula_set.hpp"
#include "linalg/planes/system_solver.hpp"
#include "solvers/edge/mesh/grid.hpp"
#include "solvers/edge/neutrals/options.hpp"
#include "solvers/edge/species/species.hpp"

namespace flumen::edge {

struct Puff {
    int species;
    Nozzle nozzle;
    Setting rate;
    double held_density;  // or zero
    double gain;
};

struct SteadySearch {
    double tolerance;
    int iterations;
};

class Model {
public:
    static std::vector<config::Key> keys();
    Model(config::Case& settings, const Mesh& mesh);

    FaceRules face_rules() const;
    /// On every rank, so that all find the same bad value.
    void check_faces(const Mesh& mesh) const;
    CoreBoundary core_at(double time) const;
    /// For one ion of a mixture.
    CoreBoundary core_at(double time, const Species& kind, int charge) const;
    /// The places that a state has, and those of its fields that checkpoints hold.
    int field_count() const;
    std::map<int, exec::FieldInfo> stored_fields() const;
    /// Whether a cell's rates depend on cells beyond its neighbours' neighbours.
    bool has_far_terms() const;
    const linalg::SolverChoice& solver(const std::string& system) const { return solvers_.at(system); }

    Physics physics;
    SpeciesList species;
    std::vector<double> cooling_curve;  // of the radiators
    KineticOptions kinetic;
    double filter_width = 0;
    // A search for the steady state keeps these, and the solvers' defaults, for the first relaxing of its potential.
    int order = 2;
    double cfl = 0.4;
    double largest_change = 0;
    double collapse = 0;
    /// Particles, force, the ions' and the electrons' heating and, with currents, charge.
    exec::FormulaSet sources;
    bool sources_vary = false;
    std::vector<Puff> puffs;
    std::vector<std::string> segment_names;
    std::optional<SteadySearch> steady;

private:
    void read_terms(const config::Section& model, const Mesh& mesh, bool is_steady);
    void read_collisions(const config::Section& collisions, const Mesh& mesh);
    void read_steps(const config::Section& time);
    void read_segments(config::Case& settings, const Mesh& mesh);
    void read_core(const config::Section& core);
    void read_neutrals(config::Case& settings, const Mesh& mesh);
    void read_puffs(config::Case& settings, const Mesh& mesh);
    void read_solves(const config::Section& keys, const Mesh& mesh);
    void read_steady(config::Case& settings, const Mesh& mesh);

    int wedges_;
    std::map<std::string, Setting> transport_;
    std::map<std::string, Setting> wall_;
    std::vector<Setting> segments_;
    std::map<std::string, Setting> core_;
    std::map<std::string, linalg::SolverChoice> solvers_{
        {"viscosity", {}},
        {"conduction", {}},
        {"potential", {.tolerance = {.relative = 1e-8, .most_iterations = 500}, .is_elliptic = true}},
        {"neutrals", {}},
        {"filter", {.is_constant = true}}};
};

}  // namespace flumen::edge
