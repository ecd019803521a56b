// Landau's collision operator between all pairs, and Lorentz's of electrons on ions, on the velocity grid.
#pragma once

#include "solvers/gk/mesh/mesh.hpp"
#include "solvers/gk/parallel/columns.hpp"

namespace flumen::gk {

class Landau {
public:
    /// Its work space, in copies of `Columns::most_values`.
    static constexpr int buffers = 6;

    explicit Landau(const Mesh& mesh);
    /// Collective among the ranks of the same planes. Adds to g, to `current_rate` and to the books, in one block.
    void add(const Stage& stage, const double* f, double* g);

private:
    Columns columns_;
    std::vector<exec::Array<Spot>> spots_;  // the active ones, by block
    exec::Array<double> corners_;
    exec::Array<double> fluxes_;
    exec::Array<double> recoils_;
};

}  // namespace flumen::gk
