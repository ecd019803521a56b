#include "solvers/xmhd/element/patches.hpp"

#include <algorithm>
#include <numbers>

namespace flumen::xmhd {

Patch volume_patch(const Mesh& mesh, int triangle) {
    struct Orbit {
        double weight;
        std::array<double, 3> at;  // rising
    };
    // Dunavant (1985), degree 10.
    constexpr std::array<Orbit, 6> orbits{{
        {0.090817990382754, {1.0 / 3, 1.0 / 3, 1.0 / 3}},
        {0.036725957756467, {0.028844733232685, 0.485577633383657, 0.485577633383657}},
        {0.045321059435528, {0.109481575485037, 0.109481575485037, 0.781036849029926}},
        {0.072757916845420, {0.141707219414880, 0.307939838764121, 0.550352941820999}},
        {0.028327242531057, {0.025003534762686, 0.246672560639903, 0.728323904597411}},
        {0.009421666963733, {0.009540815400299, 0.066803251012200, 0.923655933587500}},
    }};
    Patch patch{triangle, {}};
    for (auto [weight, at] : orbits) {
        do {
            const auto point = mesh.map(triangle, at[1], at[2]);
            patch.samples.push_back({point.at, weight * cross(point.along_first, point.along_second) / 2});
        } while (std::ranges::next_permutation(at).found);
    }
    return patch;
}

Patch wall_patch(const Mesh& mesh, int triangle, int side) {
    constexpr std::array<Xz, 3> reference{{{0, 0}, {1, 0}, {0, 1}}};
    const auto corners = mesh.corners(triangle);
    const int next = (side + 1) % 3;
    const double height =
        cross(corners[1] - corners[0], corners[2] - corners[0]) / (corners[next] - corners[side]).length();
    const Xz step = reference[next] - reference[side];
    Patch patch{triangle, {}};
    for (const auto& [fraction, weight] : gauss_legendre(8)) {
        const Xz at = reference[side] + step * fraction;
        const auto point = mesh.map(triangle, at.x, at.z);
        const Xz tangent = point.along_first * step.x + point.along_second * step.z;
        patch.samples.push_back({point.at, weight * tangent.length(), tangent.unit().turned() * -1, height});
    }
    return patch;
}

std::vector<GaussPoint> gauss_legendre(int count) {
    std::vector<GaussPoint> points;
    for (int n = 0; n < count; ++n) {
        double x = -std::cos(std::numbers::pi * (n + 0.75) / (count + 0.5));
        double slope = 0;
        for (int pass = 0; pass < 8; ++pass) {
            slope = count * (x * std::legendre(count, x) - std::legendre(count - 1, x)) / (x * x - 1);
            x -= std::legendre(count, x) / slope;
        }
        points.push_back({(1 + x) / 2, 1 / ((1 - x * x) * slope * slope)});
    }
    return points;
}

Patches::Patches(std::vector<Patch> patches, const Mesh& mesh, const std::vector<BellTriangle>& triangles, bool torus)
    : patches_(std::move(patches)) {
    std::vector<double> basis(patches_.size() * basis_size);
    std::vector<double> geometry(patches_.size() * Geometry::rows * row_size);
#pragma omp parallel for
    for (std::size_t n = 0; n < patches_.size(); ++n) {
        const auto& samples = patches_[n].samples;
        const auto zone = mesh.zone(patches_[n].triangle);
        for (std::size_t point = 0; point < row_size; ++point) {
            const Sample& sample = samples[point < samples.size() ? point : 0];
            const double weight = point < samples.size() ? sample.weight * (torus ? sample.at.x : 1) : 0;
            const std::array rows{sample.at.x,
                                  sample.at.z,
                                  weight,
                                  sample.normal.x,
                                  sample.normal.z,
                                  sample.height,
                                  zone == Vertex::plasma ? 1.0 : 0.0,
                                  zone == Vertex::conductor ? 1.0 : 0.0};
            for (int row = 0; row < Geometry::rows; ++row)
                geometry[(n * Geometry::rows + row) * row_size + point] = rows[row];
            const auto shapes = triangles[patches_[n].triangle].shapes(sample.at);
            for (int order = 0; order < vertex_dofs; ++order)
                for (int dof = 0; dof < triangle_dofs; ++dof)
                    basis[n * basis_size + (order * triangle_dofs + dof) * row_size + point] = shapes[dof][order];
        }
    }
    basis_.upload(basis);
    geometry_.upload(geometry);
}

}  // namespace flumen::xmhd
