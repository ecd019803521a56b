// Passive scalars and the entropy ride on the mass fluxes that the gas has used.
#pragma once

#include "solvers/amr/hydro/kernels/update.hpp"
#include "solvers/amr/mesh/mesh.hpp"

namespace flumen::amr {

struct ScalarJob {
    exec::FieldView in;
    exec::FieldView start;
    exec::FieldView out;
    MassFluxes mass_fluxes;
    double limiter;
    double dt;
    double predictor_dt;
    double blend;
};

/// Collective. Updates every field after the gas's own, as `UpdateJob` does those. `storage` holds the registers.
void advect_scalars(Mesh& mesh, const ScalarJob& job, exec::Array<double>& storage);

}  // namespace flumen::amr
