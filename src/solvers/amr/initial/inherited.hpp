// The gas of another run, whose mesh, gamma, scalars and dual energy may differ.
#pragma once

#include "solvers/amr/initial/initial_state.hpp"
#include "solvers/amr/output/stored_mesh.hpp"

namespace flumen::amr {

/// Keeps the parent's density, velocity, pressure and B. What the parent lacks comes from `own`.
class Inherited : public InitialState {
public:
    Inherited(const io::CheckpointReader& parent, const Geometry& geometry, const GasModel& model,
              const InitialState& own);

    /// With `stored().fits(geometry)` the mesh must be the one that `stored().plant` made.
    void set(const Mesh& mesh, const GasView& gas) const override;
    bool changes_field() const { return parent_magnetism_ != model_.magnetism; }
    const StoredMesh& stored() const { return stored_; }

private:
    StoredMesh stored_;
    IdealGas parent_gas_;
    Magnetism parent_magnetism_ = Magnetism::none;
    const GasModel& model_;
    const InitialState& own_;
};

}  // namespace flumen::amr
