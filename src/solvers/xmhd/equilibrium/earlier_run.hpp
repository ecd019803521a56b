// The checkpoint that --from names. A nonlinear run hands on its state: to another, or as the equilibrium of a linear
// one. A linear run hands its equilibrium and its mode to a 3D one.
#pragma once

#include "io/checkpoint.hpp"
#include "solvers/xmhd/coils/coils.hpp"
#include "solvers/xmhd/equilibrium/fields.hpp"
#include "solvers/xmhd/physics/physics.hpp"

namespace flumen::xmhd {

class EarlierRun {
public:
    /// Refuses a run that this case cannot follow. All must outlive this.
    EarlierRun(const io::CheckpointReader& checkpoint, config::Case& settings, const MeshRecipe& recipe,
               const Physics& physics, const Coils& coils, bool is_for_linear_run);

    bool is_mode() const { return state_.sets == 2 && state_.planes == 1; }
    /// Collective. Its own, refined, if the case asks for that; else the case's.
    Mesh next_mesh(const comm::Communicator& ranks) const;

    // These are collective, and project onto the next mesh.

    /// Its state or, of a linear run, its equilibrium. Unless this case is 3D, the mean along φ.
    HostVector state(Projector& project) const;
    /// Adds a linear run's mode, with this energy, to the part of a state that wedges hold.
    void add_mode(HostVector& state, Projector& project, const Space& wedges, double energy) const;

private:
    /// Of its mode, or of its planes, in this run's period.
    int count_periods(const config::Section& mesh) const;
    HostVector moved(const HostVector& vector, Projector& project) const;

    const io::CheckpointReader* checkpoint_;
    const MeshRecipe* recipe_;
    const Physics* physics_;
    Mesh mesh_;
    HostVector state_;
    int periods_ = 0;
};

}  // namespace flumen::xmhd
