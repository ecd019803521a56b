#include "solvers/xmhd/output/field_tables.hpp"

#include "solvers/xmhd/equilibrium/along_phi.hpp"
#include "solvers/xmhd/output/surfaces.hpp"

namespace flumen::xmhd {

std::map<std::string, std::string> FieldTables::make(const Space& space, const Model& model, const HostVector& state,
                                                     const HostVector& equilibrium) {
    std::map<std::string, std::string> made;
    const Toroidal& along = space.toroidal();
    if (coil_fields_.empty()) coil_fields_ = coil_fields(space);
    if (poincare_ && poincare_->has_lines())
        made["poincare.csv"] = poincare_->section(space, model, state, coil_fields_);
    const FluxSurfaces surfaces(space,
                                along.kind == Toroidal::harmonic ? equilibrium : gathered(resampled(state, {}), space),
                                coil_fields_, along.period * symmetry_);
    if (!surfaces.exist()) return made;
    made["safety_factor.csv"] = surfaces.safety_factor();
    std::string rows = driven_ != 0 ? surfaces.resonances(state, driven_) : "";
    for (int periods = 1; periods <= std::min(along.planes / 2, 4); ++periods)
        rows += surfaces.resonances(gathered(wave_of(state, periods), space), periods * symmetry_);
    if (!rows.empty()) made["resonances.csv"] = FluxSurfaces::resonance_header + rows;
    return made;
}

}  // namespace flumen::xmhd
