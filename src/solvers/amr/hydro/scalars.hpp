// Passive scalars and the entropy ride on the mass fluxes that the gas has used.
#pragma once

#include "solvers/amr/hydro/kernels/update.hpp"
#include "solvers/amr/mesh/mesh.hpp"

namespace flumen::amr {

struct ScalarJob {
    exec::FieldView in;
    exec::FieldView start;
    exec::FieldView out;
    int first;  // field
    MassFluxes mass_fluxes;
    double limiter;
    double dt;
    double predictor_dt;
    double blend;
    Registers registers;
    const int* only_where;  // if not null, leaves with a zero here are skipped
};

struct MarchJob;

/// For the fields that follow the flow's. `storage` holds the registers.
ScalarJob scalar_job(Mesh& mesh, const MarchJob& flow, exec::Array<double>& storage, const int* only_where);

/// Updates them as `FluxJob` does the gas.
void advect_scalars(const Mesh& mesh, const ScalarJob& job);
/// Collective.
void reflux_scalars(Mesh& mesh, const ScalarJob& job);

}  // namespace flumen::amr
