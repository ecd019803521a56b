// The images that a radial block keeps of other blocks' points, on its own velocity grid.
#pragma once

#include "solvers/gk/mesh/mesh.hpp"
#include "solvers/gk/model.hpp"
#include "solvers/gk/parallel/columns.hpp"

namespace flumen::gk {

/// Lagrange's weights on four nodes from `first` on.
struct NodeShares {
    int first;
    Real4 weights;
};

class Borders {
public:
    /// `copies` join points of different blocks.
    Borders(const Model& model, const Mesh& mesh, const std::vector<Copy>& copies);
    /// Collective among the ranks of the same planes. Needs only the mesh, the grids and the model of `stage`.
    void interpolate(const Stage& stage, double* f);

private:
    struct Border {
        int from;
        int to;
        exec::Array<Spot> sources;
        exec::Array<Spot> images;
        exec::Array<NodeShares> shares;  // by species: for each v, and then for each mu
    };

    const Mesh& mesh_;
    Columns columns_;
    std::vector<Border> borders_;
};

}  // namespace flumen::gk
