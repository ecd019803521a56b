// The state at the start of a run: from formulas, or from another run's checkpoint.
#pragma once

#include "io/checkpoint.hpp"
#include "solvers/edge/plasma/model.hpp"

namespace flumen::edge {

class InitialState {
public:
    /// Each field, for the cells from `first` to before `last`.
    using FieldValues = std::vector<std::vector<double>>;

    static std::vector<config::Key> keys();
    InitialState(const config::Section& keys, const Mesh& mesh, const Physics& physics);

    FieldValues from_formulas(int first, int last) const;
    /// Each cell takes the values of the nearest one that is of its kind, open or closed, between the nearest planes. A
    /// finer mesh smooths them.
    FieldValues from_run(const io::CheckpointReader& checkpoint, int first, int last) const;
    /// What `from_run` needs to know of the mesh.
    static void save_mesh(io::CheckpointWriter& checkpoint, const Grid& grid);
    bool gives_potential() const { return fields_.contains(field::potential); }

private:
    Variables variables(const Cell& cell, int plane) const;

    const Mesh& mesh_;
    Physics physics_;
    std::map<int, Setting> fields_;
    Setting perturbation_;
};

}  // namespace flumen::edge
