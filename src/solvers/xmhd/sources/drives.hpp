// What acts on a nonlinear run between its steps: the control of the current, pellets and an impurity.
#pragma once

#include "solvers/xmhd/sources/control.hpp"
#include "solvers/xmhd/sources/impurity.hpp"
#include "solvers/xmhd/sources/pellets.hpp"

namespace flumen::xmhd {

class Drives {
public:
    static std::vector<config::Key> keys();

    /// A linear run has none.
    Drives(config::Case& settings, const MeshRecipe& mesh, Physics& physics, bool is_linear);

    /// The lines of its table of sources; 0 without one.
    int table_lines() const;

    // All that follow are collective.

    /// From the case or, with an `earlier` checkpoint, from that, on this mesh. `state` gains the impurity.
    void start(Dynamics& dynamics, Projector& project, const io::CheckpointReader* earlier, Vector& state);
    void resume(Dynamics& dynamics, const io::CheckpointReader& checkpoint);
    void save(io::CheckpointWriter& checkpoint) const;

    void before_step(const Vector& state, double time, double dt);
    void after_step(Vector& state, double dt);

    std::vector<std::string> integral_names() const;
    std::vector<double> integrals(const Vector& state);

private:
    const Space& space() const { return dynamics_->assembler().space(); }
    void load(const io::CheckpointReader& checkpoint);

    const Model* model_;
    int symmetry_;
    std::optional<CurrentControl> control_;
    std::optional<Impurity> impurity_;
    std::vector<Pellet> pellets_;
    Dynamics* dynamics_ = nullptr;
    Vector table_;
};

}  // namespace flumen::xmhd
