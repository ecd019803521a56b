#include "solvers/xmhd/equilibrium/fields.hpp"

#include "solvers/xmhd/mesh/refine.hpp"

namespace flumen::xmhd {

std::vector<double> errors_of(const HostVector& state, const Mesh& mesh) {
    const auto triangles = bell_triangles(mesh);
    std::vector<double> errors(mesh.triangle_count());
    for (const auto& group : {std::vector{"psi"}, std::vector{"U", "chi"}}) {
        std::vector<HostField> fields;
        for (const char* name : group)
            for (int part = 0; part < state.sets * state.planes; ++part)
                fields.emplace_back(mesh, triangles,
                                    state.first(mhd_form().unknown(name), part % state.sets, part / state.sets),
                                    state.stride());
        const Roughness rough(fields);
        for (std::size_t n = 0; n < errors.size() && rough.slopes > 0; ++n) errors[n] += rough.jumps[n] / rough.slopes;
    }
    return errors;
}

HostVector held_part(const HostVector& all, const Space& space) {
    HostVector held(0, all.unknowns, all.sets, all.planes);
    held.values = space.held().select(all.values, all.stride());
    return held;
}

HostVector gathered(HostVector held, const Space& space) {
    held.values = space.held().gather(held.values, held.stride());
    return held;
}

void clear_outside(HostVector& state, const Space& space, const Constraints& constraints) {
    const int density = mhd_form().unknown("n");
    for (const int vertex : space.held().numbers()) {
        for (int n = 0; space.mesh().vertices()[vertex].zone != Vertex::plasma && n < state.stride(); ++n) {
            const int unknown = n / (state.sets * vertex_dofs) % state.unknowns;
            if (!has_bit(constraints.outside, unknown))
                state.values[space.held().place(vertex) * state.stride() + n] =
                    unknown == density && n % (state.sets * vertex_dofs) == 0;
        }
    }
}

std::vector<double> Projector::constant(double value) const {
    std::vector<double> field(space_->vector_size(1));
    for (std::size_t n = 0; n < field.size(); n += vertex_dofs) field[n] = value;
    return field;
}

std::vector<double> Projector::operator()(const ScalarProblem::Load& value, const std::string& place,
                                          const Constraints& constraints) {
    const auto& patches = space_->volume().patches.on_host();
    std::vector<double> values(patches.size() * patch_points);
    const auto tabulated = [&](const Patch& patch, const Sample& sample) -> double& {
        return values[(&patch - patches.data()) * patch_points + (&sample - patch.samples.data())];
    };
#pragma omp parallel for
    for (const Patch& patch : patches)
        for (const Sample& sample : patch.samples) tabulated(patch, sample) = value(patch, sample);
    space_->ranks().together([&] {
        for (const Patch& patch : patches)
            for (const Sample& sample : patch.samples)
                if (const double here = tabulated(patch, sample); !std::isfinite(here))
                    throw InputError("{} is {} at {}", place, here, to_string(sample.at));
    });
    auto& problem = problems_[{constraints.value, constraints.slope, constraints.outside, constraints.kinked}];
    if (!problem)
        problem = std::make_unique<ScalarProblem>(
            *space_, "projection",
            Constraints{constraints.value, constraints.slope, 0, constraints.outside, constraints.kinked});
    auto field = problem->solve(tabulated);
    // Only the gradient of a pinned field matters, and the pin is at zero.
    const double offset = constraints.pinned != 0 ? field[0] : 0;
    for (std::size_t n = 0; n < field.size(); n += vertex_dofs) field[n] -= offset;
    return field;
}

}  // namespace flumen::xmhd
