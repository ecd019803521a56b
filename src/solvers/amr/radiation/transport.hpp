// Moves light between cells, at first order, conserving it across level jumps.
#pragma once

#include "comm/exact_sum.hpp"
#include "solvers/amr/gravity/strata.hpp"
#include "solvers/amr/mesh/mesh.hpp"

namespace flumen::amr {

/// A fine cell takes its parent's light, so that no cell loses more than it has. A mirror reflects; beyond any other
/// wall it is dark.
class LightHalos : public HaloRules {
public:
    explicit LightHalos(const Vec<Fold, face_count>& folds) : folds_(folds) {}

    void prolong(const CubeJob& job) const override { piecewise_constant_rules().prolong(job); }
    void fill_walls(const WallJob& job, int axis) const override;

private:
    Vec<Fold, face_count> folds_;
};

struct LightJob {
    exec::FieldView in;  // with its halos
    exec::FieldView out;
    double reach;  // of light in this substep
    bool casts_shadows;
    comm::ExactSumView sums;
    int escaped;  // the sum that gets the density times the volume of what leaves the domain
};

/// Collective. `storage` holds the registers.
void move_light(Mesh& mesh, const LightJob& job, exec::Array<double>& storage);

}  // namespace flumen::amr
