// The state at the start of a run: from formulas, or from another run's checkpoint.
#pragma once

#include "io/checkpoint.hpp"
#include "solvers/edge/plasma/model.hpp"

namespace flumen::edge {

class InitialState {
public:
    /// Each field, for the cells from `first` to before `last`.
    using FieldValues = std::vector<std::vector<double>>;

    /// The state of another run or mesh, on every rank.
    struct Parent {
        struct Cell {
            double r;
            double z;
            double level;
            double inside;
        };

        static Parent of(const io::CheckpointReader& checkpoint, bool is_torus);
        /// Collective.
        static Parent of(const Grid& grid, const Model& model, Fields state);

        std::vector<Cell> cells;
        std::size_t planes = 1;
        std::size_t wedges = 1;
        bool has_potential = false;
        bool is_perturbed = false;  // already
        /// Empty for a field that it lacks.
        std::function<std::vector<double>(const std::string& name)> read{};
    };

    static std::vector<config::Key> keys();
    InitialState(const config::Section& keys, const Mesh& mesh, const Model& model);

    FieldValues from_formulas(int first, int last) const;
    /// Each cell takes the values of the nearest one that is of its kind, open or closed, between the nearest planes. A
    /// finer mesh smooths them.
    FieldValues from_parent(const Parent& parent, int first, int last) const;
    /// What `from_parent` needs to know of the mesh.
    static void save_mesh(io::CheckpointWriter& checkpoint, const Grid& grid);
    bool gives_potential() const { return fields_.contains(field::potential); }

private:
    Variables variables(const Cell& cell, int plane) const;
    /// Of a mixture's ions, from the first set of fields, where `values` has none. It then perturbs all densities.
    void complete(FieldValues& values, int first, bool perturbs) const;

    const Mesh& mesh_;
    const Model& model_;
    Physics physics_;
    std::map<int, Setting> fields_;
    Setting perturbation_;
};

}  // namespace flumen::edge
