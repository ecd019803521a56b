// Sources of particles, momentum and heat. Each is shaped on the background's Maxwellian, and adds only its own moment.
#pragma once

#include "exec/formula_set.hpp"
#include "solvers/gk/mesh/mesh.hpp"
#include "solvers/gk/model.hpp"
#include "solvers/gk/stage.hpp"

namespace flumen::gk {

/// Collective. Over the volume, of an array of [plane][point].
double integral_of(const Mesh& mesh, const double* values);
/// Collective. A shape at the active points, scaled to a volume integral of 1.
std::vector<double> unit_shape(const Mesh& mesh, const Profile& profile, double least = -HUGE_VAL);

class Sources {
public:
    /// Collective.
    Sources(const Model& model, const Mesh& mesh);
    void add(const Stage& stage, double time, const double* f, double* g) const;

private:
    const Model& model_;
    exec::FormulaSet factors_;
    std::vector<exec::Array<double>> shapes_;        // by source; their volume integrals are 1
    std::vector<exec::Array<double>> temperatures_;  // by species
};

}  // namespace flumen::gk
