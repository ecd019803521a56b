// The baseline: a kernel for each operator, the maps as CSR matrices, and f stored as [species][mu][v][plane][point].
// It is tuned within that plan: coefficients are found once for all v, and points go in chunks that keep them cached.
#pragma once

#include "solvers/gk/plasma.hpp"

namespace flumen::gk {

/// For one rank, and a model without BGK, sources or copied ghosts.
class PlainSweeps : public Sweeps {
public:
    /// Turns the plasma's arrays into its own order.
    PlainSweeps(const Model& model, const Mesh& mesh, Plasma& plasma);

    void find_rate(const Stage& stage, int from, int to, Terms terms) override;
    void update(const Stage& stage, const Update& update) override;
    void wait_for_halos() override {}

    struct Matrix {
        exec::Array<int> starts;
        exec::Array<int> columns;
        exec::Array<double> values;
    };

private:
    Plasma& plasma_;
    std::array<Matrix, 4> maps_;
    exec::Array<double> coefficients_;
    exec::Array<int> neighbours_;
    exec::Array<double> moment_weights_;
    std::vector<SpeciesView> kinds_;
    std::vector<std::vector<MuNode>> nodes_;
};

}  // namespace flumen::gk
