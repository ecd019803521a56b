// The fastest rates of the discrete equations, which bound the step.
#pragma once

#include <string>

#include "solvers/gk/mesh/mesh.hpp"
#include "solvers/gk/model.hpp"
#include "solvers/gk/stage.hpp"

namespace flumen::gk {

struct Rates {
    double motion;      // with the waves and the dissipation
    double stiffness;   // the largest eigenvalue of the collisions
    double collisions;  // the largest frequency
};

class Limits {
public:
    Limits(const Model& model, const Mesh& mesh);

    /// Collective. Throws a RunError with the place if the state is not physical, or has outgrown its grid.
    Rates find(const Stage& stage, const double* boltzmann_response);
    /// Sets `wave_rates` from the background's moments.
    void find_wave_rates(const Stage& stage, const double* boltzmann_response);
    const double* wave_rates() const { return wave_rates_.data(); }
    /// Collective. Where the motion was fastest.
    std::string place() const;
    /// The kernel of `find`, in one block.
    void raise(const Stage& stage, const double* boltzmann_response);

private:
    /// The rank that has it, and the index there.
    std::pair<int, int> fastest() const;

    const Model& model_;
    const Mesh& mesh_;
    double longest_wave_;  // the least k_perp
    exec::Array<double> rates_;
    exec::Array<double> largest_;
    exec::Array<double> wave_rates_;
};

}  // namespace flumen::gk
