#include "solvers/xmhd/solve/wanted_mode.hpp"

#include "solvers/xmhd/solve/mode_shape.hpp"

namespace flumen::xmhd {
namespace {

Search search_for(const Space& space, const Vector& equilibrium, const Options& options) {
    const auto frequencies = options.frequency ? std::array{*options.frequency, *options.frequency}
                                               : doppler_shifts(space, equilibrium.download(), options.periods_x);
    if (!frequencies) throw InputError("the equilibrium has a poloidal flow, so give linear.frequency or linear.near");
    return {options.highest, options.slowest, *frequencies, options.periods_x};
}

}  // namespace

std::optional<Mode> wanted_mode(Linearised& dynamics, const Vector& equilibrium, const Options& options,
                                const std::string& size_key, std::map<std::string, double>& results) {
    const Space& space = dynamics.assembler().space();
    auto mode = options.near ? mode_near(dynamics, *options.near, options.periods_x)
                             : fastest_mode(dynamics, search_for(space, equilibrium, options));
    results["unstable"] = mode && mode->rate.real() > 0 ? 1 : 0;
    if (!options.near) results["slowest_sought"] = options.slowest;
    if (!mode) return mode;
    const double rough = results["roughness"] = roughness(space, mode->shape.download());
    // To pass over it could hide a true mode that only needs more triangles.
    if (!options.near && rough > options.most_roughness)
        throw RunError(
            "the mesh does not resolve its fastest mode, which may be an artefact (growth rate {:.4g}, frequency "
            "{:.4g}): its roughness is {:.2g}, above linear.most_roughness. Raise {}, or give linear.near",
            mode->rate.real(), 0 - mode->rate.imag(), rough, size_key);
    return mode;
}

}  // namespace flumen::xmhd
