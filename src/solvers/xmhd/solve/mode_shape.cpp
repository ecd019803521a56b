#include "solvers/xmhd/solve/mode_shape.hpp"

#include <complex>
#include <numbers>
#include <numeric>

#include "solvers/xmhd/forms/form.hpp"
#include "solvers/xmhd/mesh/refine.hpp"

namespace flumen::xmhd {
namespace {

/// The real and imaginary parts of each unknown.
std::vector<HostField> parts_of(const Space& space, const std::vector<double>& shape,
                                const std::vector<std::string>& unknowns) {
    std::vector<HostField> parts;
    for (const auto& name : unknowns)
        for (int set = 0; set < 2; ++set)
            parts.emplace_back(space.mesh(), space.triangles(),
                               &shape[(2 * mhd_form().unknown(name) + set) * vertex_dofs],
                               mhd_form().unknown_count() * space.node_dofs());
    return parts;
}

}  // namespace

double roughness(const Space& space, const std::vector<double>& shape) {
    const Roughness rough(parts_of(space, shape, {"U", "chi"}));
    return rough.slopes > 0 ? std::sqrt(std::reduce(rough.jumps.begin(), rough.jumps.end()) / rough.slopes) : 0;
}

double share_along_x(const Space& space, const std::vector<double>& shape, int periods) {
    const Mesh& mesh = space.mesh();
    const int samples = 31 + 8 * periods;
    double wanted = 0;
    double all = 0;
    for (const HostField& part : parts_of(space, shape, {"psi", "U", "chi"})) {
        for (const Vertex& first : mesh.vertices()) {
            if (first.at.x != mesh.vertices()[0].at.x) continue;
            std::complex<double> amplitude = 0;
            for (int n = 0; n < samples; ++n) {
                const double fraction = (n + 0.5) / samples;
                const double value = part.at(first.at + Xz{fraction * mesh.period().x, 0})[0];
                amplitude += value * std::polar(1.0, 2 * std::numbers::pi * periods * fraction);
                all += value * value;
            }
            wanted += 2 * std::norm(amplitude) / samples;
        }
    }
    return wanted / all;
}

}  // namespace flumen::xmhd
