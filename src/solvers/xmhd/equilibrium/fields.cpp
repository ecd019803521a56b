#include "solvers/xmhd/equilibrium/fields.hpp"

namespace flumen::xmhd {

std::vector<double> Projector::constant(double value) const {
    std::vector<double> field(space_->vector_size(1));
    for (std::size_t n = 0; n < field.size(); n += vertex_dofs) field[n] = value;
    return field;
}

std::vector<double> Projector::operator()(const ScalarProblem::Load& value, const std::string& place,
                                          const Constraints& constraints) {
    space_->ranks().together([&] {
        for (const Patch& patch : space_->volume().patches.on_host())
            for (const Sample& sample : patch.samples)
                if (const double here = value(patch, sample); !std::isfinite(here))
                    throw InputError("{} is {} at {}", place, here, to_string(sample.at));
    });
    auto& problem = problems_[{constraints.value, constraints.slope}];
    if (!problem)
        problem =
            std::make_unique<ScalarProblem>(*space_, "projection", Constraints{constraints.value, constraints.slope});
    auto field = problem->solve(value);
    // Only the gradient of a pinned field matters, and the pin is at zero.
    const double offset = constraints.pinned != 0 ? field[0] : 0;
    for (std::size_t n = 0; n < field.size(); n += vertex_dofs) field[n] -= offset;
    return field;
}

}  // namespace flumen::xmhd
