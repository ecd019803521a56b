// The problems of forms/elliptic.form: projections of formulas onto the element, and Grad-Shafranov's operator.
#pragma once

#include "solvers/xmhd/solve/linear_system.hpp"

namespace flumen::xmhd {

class ScalarProblem {
public:
    using Load = std::function<double(const Patch&, const Sample&)>;

    /// `kind` is the form's switch. The space must be axisymmetric.
    ScalarProblem(const Space& space, const std::string& kind, const Constraints& constraints = {});

    /// Collective. The fixed unknowns keep their values in `start`, or are zero without it.
    std::vector<double> solve(const Load& load, const std::vector<double>& start = {});
    /// A field at the points of this rank's patches, as [patch][row].
    std::vector<double> at_points(const std::vector<double>& field);

private:
    Assembler assembler_;
    LinearSystem system_;
};

}  // namespace flumen::xmhd
