#include "solvers/xmhd/equilibrium/free_boundary.hpp"

#include <algorithm>

namespace flumen::xmhd {
namespace {

std::vector<double> flux_where(std::vector<Filament> filaments, const Mesh& mesh,
                               const std::function<bool(const Vertex&)>& is_wanted) {
    std::erase_if(filaments, [](const Filament& filament) { return filament.current == 0; });
    std::vector<double> field(mesh.vertices().size() * vertex_dofs);
#pragma omp parallel for schedule(dynamic, 8)
    for (int vertex = 0; vertex < mesh.vertex_count(); ++vertex)
        if (is_wanted(mesh.vertices()[vertex]))
            std::ranges::copy(flux_at_vertex(filaments, mesh, vertex), &field[vertex * vertex_dofs]);
    return field;
}

}  // namespace

std::vector<double> flux_in_plasma(const std::vector<Filament>& filaments, const Mesh& mesh) {
    return flux_where(filaments, mesh, [](const Vertex& vertex) { return vertex.zone == Vertex::plasma; });
}

FreeBoundary::FreeBoundary(const Space& space, const Rings& rings, Xz target)
    : space_(&space), target_(target), given_(flux_in_plasma(rings.given, space.mesh())) {
    for (std::size_t n = 0; n < patterns_.size(); ++n)
        if (!rings.feedback[n].empty()) patterns_[n] = flux_in_plasma(rings.feedback[n], space.mesh());
}

// Each triangle's current is shared between three filaments, which keeps its centroid and, where it is uniform, its
// second moments.
std::vector<double> FreeBoundary::wall_values(const ScalarProblem::Load& current) const {
    const Mesh& mesh = space_->mesh();
    std::vector<Filament> filaments;
    for (const Patch& patch : space_->volume().patches.on_host()) {
        const auto corners = mesh.corners(patch.triangle);
        const Xz centre = (corners[0] + corners[1] + corners[2]) * (1.0 / 3);
        const double area = cross(corners[1] - corners[0], corners[2] - corners[0]);
        for (const Xz corner : corners) filaments.push_back({(centre + corner) * 0.5, 0});
        for (const Sample& sample : patch.samples) {
            const double part = sample.weight * sample.at.x * current(patch, sample);
            for (int n = 0; n < 3; ++n) {
                const double share = cross(corners[(n + 1) % 3] - sample.at, corners[(n + 2) % 3] - sample.at) / area;
                filaments[filaments.size() - 3 + n].current += part * (2 * share - 1.0 / 3);
            }
        }
    }
    auto field = flux_where(filaments, mesh,
                            [](const Vertex& vertex) { return vertex.place != Vertex::inside && vertex.twin < 0; });
    space_->sum_over_ranks(field);
    return field;
}

Xz FreeBoundary::slope_at_target(const std::vector<double>& flux) const {
    const Jet psi = HostField(space_->mesh(), space_->triangles(), flux.data()).at(target_);
    return {psi[1], psi[2]};
}

std::vector<double> FreeBoundary::with_coils(std::vector<double> own) {
    for (std::size_t n = 0; n < own.size(); ++n) own[n] += given_[n];
    // An absent pattern is one that acts on its own slope alone.
    const Xz slope = slope_at_target(own);
    const Xz radial = patterns_[0].empty() ? Xz{1, 0} : slope_at_target(patterns_[0]);
    const Xz vertical = patterns_[1].empty() ? Xz{0, 1} : slope_at_target(patterns_[1]);
    if (!(std::abs(cross(radial.unit(), vertical.unit())) > 1e-3))
        throw RunError("the coils' feedback cannot move the axis: its field there points the wrong way");
    amounts_ = {cross(vertical, slope) / cross(radial, vertical), cross(slope, radial) / cross(radial, vertical)};
    for (std::size_t pattern = 0; pattern < patterns_.size(); ++pattern) {
        if (patterns_[pattern].empty()) amounts_[pattern] = 0;
        for (std::size_t n = 0; n < patterns_[pattern].size(); ++n) own[n] += amounts_[pattern] * patterns_[pattern][n];
    }
    return own;
}

}  // namespace flumen::xmhd
