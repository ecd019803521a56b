// What the update of a gas with gravity or a magnetic field is given.
#pragma once

#include "solvers/amr/hydro/kernels/update.hpp"
#include "solvers/amr/mesh/edges.hpp"

namespace flumen::amr {

/// The first so many fields change by fluxes through faces. In 2D those of a field on faces are zero but for B_z.
FLUMEN_INLINE constexpr int refluxed_fields(Magnetism magnetism, int dimensions) {
    if (magnetism != Magnetism::faces) return flow_fields(magnetism, dimensions);
    return dimensions == 3 ? field::gas_count : field::magnetic + 3;
}

/// With gravity the registers get the flux of E + ρφ, and that of momentum without the background's pressure.
struct MarchJob : FluxJob {
    GasView in;
    exec::FieldView start;
    exec::FieldView out;
    Skins skins;            // get the edge fields at level jumps
    double cleaning_speed;  // the same on all levels
    double cleaning_rate;   // at which ψ decays
};

/// Takes the kernel that suits the gas. Only a plain gas can be watched.
void update_flow(const char* name, const MarchJob& job, const Watch& watch);
/// Collective. Matches the fluxes and edge fields at level jumps in `after`, and raises the rates.
void reflux_flow(Mesh& mesh, const MarchJob& job, const GasView& after, const int* only_where);

// A file each, so that they compile side by side.
void march_stratified(const char* name, const MarchJob& job);
void march_with_faces(const char* name, const MarchJob& job);
void march_with_cleaning(const char* name, const MarchJob& job);
void march_in_shell(const char* name, const MarchJob& job);

}  // namespace flumen::amr
