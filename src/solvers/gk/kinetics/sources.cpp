#include "solvers/gk/kinetics/sources.hpp"

#include "solvers/gk/kinetics/maxwellian.hpp"
#include "solvers/gk/mesh/for_each_point.hpp"

namespace flumen::gk {
namespace {

/// The values of `source.factor`'s variables.
FLUMEN_INLINE Vec<double, 16> local_variables(const Stage& stage, int s, const Spot& at, double time) {
    const Fluid fluid = Fluid::at(stage, s, at);
    const Variables place = stage.mesh.variables(at, time, fluid.density);
    Vec<double, 16> all{};
    for (int n = 0; n < 14; ++n) all[n] = place[n];
    all[14] = fluid.velocity;
    all[15] = fluid.temperature;
    return all;
}

}  // namespace

double integral_of(const Mesh& mesh, const double* values) {
    comm::ExactSums sums;
    integrate("gk.source_size", mesh.view(), sums.start(1), 0,
              [=] FLUMEN_DEVICE(const Spot& at) { return values[at.index]; });
    return sums.finish(mesh.split().same_velocities())[0];
}

std::vector<double> unit_shape(const Mesh& mesh, const Profile& profile, double least) {
    auto shape = mesh.values_of(profile.formula, profile.place, false, least);
    exec::Array<double> values;
    values.upload(shape);
    const double size = integral_of(mesh, values.data());
    if (!(size > 0))
        throw InputError("{} has the integral {:.3g} over the mesh, which must be positive", profile.place, size);
    // What cannot change a double near its peak is dropped, so that the sweep skips most of the mesh.
    const double slight = 1e-17 * mesh.split().ranks().max(std::ranges::max(shape));
    for (double& value : shape) value = std::abs(value) > slight ? value / size : 0;
    return shape;
}

Sources::Sources(const Model& model, const Mesh& mesh) : model_(model) {
    if (model.sources.empty()) return;
    for (const Species& species : model.species)
        temperatures_.emplace_back().upload(
            mesh.values_of(species.temperature, species.keys.place("temperature"), false, 0));
    for (const Source& source : model.sources) {
        factors_.add(source.factor);
        shapes_.emplace_back().upload(unit_shape(mesh, source.shape));
    }
}

void Sources::add(const Stage& stage, double time, const double* f, double* g) const {
    for (std::size_t n = 0; n < shapes_.size(); ++n) {
        const Source& source = model_.sources[n];
        const double rate = source.rate(&time) * source.rate_unit;
        if (!std::isfinite(rate)) throw RunError("{} is {}", source.keys.place("rate"), rate);
        for (const int s : source.species) {
            if (!stage.phase.species.holds(s)) continue;
            Real3 amounts{};
            amounts[static_cast<int>(source.kind)] =
                source.kind == Source::Kind::momentum ? rate / model_.species[s].mass : rate;
            const double* shape = shapes_[n].data();
            const exec::FormulaView factors = factors_.view();
            const int first_species = source.species.front();
            const double* temperature = temperatures_[s].data();
            add_maxwellian("gk.source", stage, s, f, g, book::source, [=] FLUMEN_DEVICE(const Spot& at) {
                double share = shape[at.index];
                if (share != 0)
                    share *= factors(static_cast<int>(n), local_variables(stage, first_species, at, time).items);
                return Injection{0, temperature[at.index], share * amounts[0], share * amounts[1], share * amounts[2]};
            });
        }
    }
}

}  // namespace flumen::gk
