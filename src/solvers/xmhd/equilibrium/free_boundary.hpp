// What a free boundary adds to each pass of the Grad-Shafranov iteration.
#pragma once

#include "solvers/xmhd/coils/coils.hpp"
#include "solvers/xmhd/solve/scalar_problem.hpp"

namespace flumen::xmhd {

/// The flux of filaments as a field on the plasma's triangles, and zero beyond.
std::vector<double> flux_in_plasma(const std::vector<Filament>& filaments, const Mesh& mesh);

class FreeBoundary {
public:
    /// The feedback holds the axis at `target`.
    FreeBoundary(const Space& space, const Rings& rings, Xz target);

    /// Collective. A field that holds, on the outermost wall, the flux of this J·∇φ in the plasma.
    std::vector<double> wall_values(const ScalarProblem::Load& current) const;
    /// Adds the coils' flux to the plasma's own, with the feedback that this calls for.
    std::vector<double> with_coils(std::vector<double> own);
    /// Of the radial and the vertical pattern.
    std::array<double, 2> feedback() const { return amounts_; }

private:
    Xz slope_at_target(const std::vector<double>& flux) const;

    const Space* space_;
    Xz target_;
    std::vector<double> given_;
    std::array<std::vector<double>, 2> patterns_;  // empty if absent
    std::array<double, 2> amounts_{};
};

}  // namespace flumen::xmhd
