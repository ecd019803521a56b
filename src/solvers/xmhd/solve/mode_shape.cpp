#include "solvers/xmhd/solve/mode_shape.hpp"

#include <complex>
#include <map>
#include <numbers>

#include "solvers/xmhd/forms/form.hpp"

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
    const Mesh& mesh = space.mesh();
    const auto parts = parts_of(space, shape, {"U", "chi"});
    struct Side {
        double height;
        std::vector<double> bends;  // the second derivative across it, as [point][part]
    };
    std::map<std::array<int, 2>, Side> unpaired;
    double jumps = 0;
    double slopes = 0;
    for (int triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
        const auto corners = mesh.corners(triangle);
        const double area = cross(corners[1] - corners[0], corners[2] - corners[0]) / 2;
        for (int n = 0; n < 3; ++n) {
            const int from = mesh.triangles()[triangle][n];
            const int to = mesh.triangles()[triangle][(n + 1) % 3];
            const Xz along = corners[(n + 1) % 3] - corners[n];
            const Xz normal = along.unit().turned();
            Side side{2 * area / along.length(), {}};
            for (const double fraction : {0.25, 0.75}) {
                for (const HostField& part : parts) {
                    const Jet u = part.in(triangle, corners[n] + along * (from < to ? fraction : 1 - fraction));
                    slopes += area * (u[1] * u[1] + u[2] * u[2]);
                    side.bends.push_back(dot(normal, {dot(normal, {u[3], u[4]}), dot(normal, {u[4], u[5]})}));
                }
            }
            const auto [other, is_first] = unpaired.try_emplace({std::min(from, to), std::max(from, to)}, side);
            if (is_first) continue;
            const double height = std::min(side.height, other->second.height);
            for (std::size_t k = 0; k < side.bends.size(); ++k) {
                jumps += along.length() * height * std::pow(height * (side.bends[k] - other->second.bends[k]), 2);
            }
            unpaired.erase(other);
        }
    }
    return slopes > 0 ? std::sqrt(jumps / slopes) : 0;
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
