// The columns of series.csv: the contents of the whole torus or period, and their balances since the start.
#pragma once

#include <string>
#include <vector>

#include "solvers/gk/plasma.hpp"

namespace flumen::gk {

class Totals {
public:
    static std::vector<std::string> names(const Model& model);

    /// Collective, as the others. The balances count from the present state.
    Totals(const Plasma& plasma, const Mesh& mesh);
    std::vector<double> values() const;
    void save(io::CheckpointWriter& checkpoint) const;
    void resume(const io::CheckpointReader& checkpoint);

    std::vector<double> contents() const;

private:
    double atoms() const;

    const Plasma& plasma_;
    const Mesh& mesh_;
    std::vector<double> initial_;
    double initial_atoms_;
};

}  // namespace flumen::gk
