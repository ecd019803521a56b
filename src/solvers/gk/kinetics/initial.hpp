// The background, which is also what the boundary holds, and the perturbation on it.
#pragma once

#include "exec/formula_set.hpp"
#include "solvers/gk/mesh/mesh.hpp"
#include "solvers/gk/model.hpp"
#include "solvers/gk/stage.hpp"

namespace flumen::gk {

class Background {
public:
    /// Collective. Checks the profiles and the velocity grids at each of the rank's points.
    Background(const Model& model, const Mesh& mesh);

    /// In one block.
    void fill(const Stage& stage, double* f) const;
    /// Given the moments of `fill` at all points. A local Maxwellian gets its density exactly, as any error would be a
    /// false charge.
    void scale(const Stage& stage, double* f) const;
    /// Collective. Given the moments of the scaled background.
    void require_neutrality(const Stage& stage) const;
    void perturb(const Stage& stage, double* f) const;

private:
    const Model& model_;
    const Mesh& mesh_;
    exec::FormulaSet formulas_;
};

/// Multiplies f, at the listed points, by `factors`, which are by species.
void scale_rows(const Stage& stage, const PointList& points, const PointValues& factors, double* f);

}  // namespace flumen::gk
