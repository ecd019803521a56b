// The baseline: a kernel for each operator, the maps as CSR matrices, and f stored as [species][mu][v][plane][point].
// It is tuned within that plan: coefficients are found once for all v, and points go in chunks that keep them cached.
#pragma once

#include "solvers/gk/plasma.hpp"

namespace flumen::gk {

struct Csr {
    const int* starts;
    const int* columns;
    const double* values;
};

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

protected:
    Vec<Csr, 4> maps() const;

    Plasma& plasma_;
    exec::Array<double> coefficients_;
    exec::Array<int> neighbours_;
    std::vector<SpeciesView> kinds_;

private:
    std::array<Matrix, 4> maps_;
    exec::Array<double> moment_weights_;
    std::vector<std::vector<MuNode>> nodes_;
};

/// The same plan in moments. The operators add to the parts of couplings.hpp, so that none maps a moment twice.
class PlainSpectralSweeps : public PlainSweeps {
public:
    PlainSpectralSweeps(const Model& model, const Mesh& mesh, Plasma& plasma);

    void find_rate(const Stage& stage, int from, int to, Terms terms) override;
    void update(const Stage& stage, const Update& update) override;

private:
    exec::Array<double> couplings_;
    exec::Array<double> parts_;
};

}  // namespace flumen::gk
