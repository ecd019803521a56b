#include "solvers/xmhd/mesh/structured.hpp"

#include <algorithm>
#include <numbers>

#include "config/error.hpp"

namespace flumen::xmhd {

std::vector<double> graded(double lower, double upper, int cells, const std::function<double(double)>& spacing) {
    const int samples = 400 * cells;
    const double step = (upper - lower) / samples;
    std::vector<double> counted{0};
    for (int n = 0; n < samples; ++n) {
        const double at = lower + (n + 0.5) * step;
        const double width = spacing(at);
        if (!(width > 0 && std::isfinite(width))) throw InputError("is {} at {:.5g}, but must be positive", width, at);
        counted.push_back(counted.back() + 1 / width);
    }
    std::vector<double> ends{lower};
    for (int cell = 1; cell < cells; ++cell) {
        const double wanted = counted.back() * cell / cells;
        const auto n = std::ranges::upper_bound(counted, wanted) - counted.begin() - 1;
        ends.push_back(lower + step * (static_cast<double>(n) + (wanted - counted[n]) / (counted[n + 1] - counted[n])));
    }
    ends.push_back(upper);
    return ends;
}

Mesh rectangle_mesh(const std::vector<double>& x, const std::vector<double>& z, std::array<bool, 2> periodic) {
    const int cells_x = static_cast<int>(x.size()) - 1;
    const int cells_z = static_cast<int>(z.size()) - 1;
    const int columns = cells_x + (periodic[0] ? 0 : 1);
    const int rows = cells_z + (periodic[1] ? 0 : 1);
    const auto outward = [](int n, int cells, bool wraps) { return wraps ? 0.0 : n == 0 ? -1.0 : n == cells ? 1 : 0; };
    std::vector<Vertex> vertices;
    for (int k = 0; k < rows; ++k) {
        for (int i = 0; i < columns; ++i) {
            const Xz normal{outward(i, cells_x, periodic[0]), outward(k, cells_z, periodic[1])};
            Vertex& vertex = vertices.emplace_back(Vertex{.at = {x[i], z[k]}});
            if (normal.x != 0 && normal.z != 0)
                vertex.place = Vertex::corner;
            else if (normal.length() > 0)
                vertex = {vertex.at, Vertex::wall, normal};
        }
    }
    std::vector<Triangle> triangles;
    const auto number = [&](int i, int k) { return k % rows * columns + i % columns; };
    for (int k = 0; k < cells_z; ++k) {
        for (int i = 0; i < cells_x; ++i) {
            std::array quad{number(i, k), number(i + 1, k), number(i + 1, k + 1), number(i, k + 1)};
            // The diagonals point at the corners, which keeps both mirror symmetries.
            if ((2 * i < cells_x) != (2 * k < cells_z)) std::ranges::rotate(quad, quad.begin() + 1);
            triangles.push_back({quad[0], quad[1], quad[2]});
            triangles.push_back({quad[0], quad[2], quad[3]});
        }
    }
    const Xz period{periodic[0] ? x.back() - x[0] : 0, periodic[1] ? z.back() - z[0] : 0};
    Mesh mesh(std::move(vertices), std::move(triangles), false, period);
    return mesh;
}

std::vector<int> ring_counts(const std::vector<double>& radii, int sectors) {
    std::vector<int> counts{1};
    for (std::size_t ring = 1; ring < radii.size(); ++ring) {
        const double squares = 2 * std::numbers::pi * radii[ring] / (radii[ring] - radii[ring - 1]);
        const int most = std::min(sectors, std::max(2 * counts.back(), 6));
        counts.push_back(
            std::clamp(2 * static_cast<int>(std::lround(std::min(squares, 1e6) / 2)), counts.back(), most));
    }
    return counts;
}

Mesh ring_mesh(const Contour& wall, const RingShape& shape, const std::vector<double>& radii, int sectors,
               const std::optional<Surroundings>& around, std::array<int, 2> layers) {
    const Xz centre = shape(0, wall.at(0));
    std::vector<Vertex> vertices{{.at = centre}};
    std::vector<Triangle> triangles;
    std::vector<Vertex::Zone> zones;
    int inner_first = 0;
    int inner_count = 1;
    const auto add_ring = [&](int count, Vertex::Zone zone, const std::function<Vertex(double)>& vertex_at) {
        const int first = static_cast<int>(vertices.size());
        for (int n = 0; n < count; ++n) vertices.push_back(vertex_at(static_cast<double>(n) / count));
        // Go round both rings, always stepping along the one whose next side comes first. Ties keep the mirror
        // symmetry.
        for (int inner = inner_count == 1 ? 1 : 0, outer = 0; inner < inner_count || outer < count;) {
            const int from_inner = inner_first + inner % inner_count;
            const int from_outer = first + outer % count;
            const int lead = (2 * outer + 1) * inner_count - (2 * inner + 1) * count;
            const bool steps_outside = inner == inner_count || lead < (2 * outer < count ? 1 : 0);
            const int next = steps_outside ? first + ++outer % count : inner_first + ++inner % inner_count;
            triangles.push_back({from_inner, from_outer, next});
        }
        zones.resize(triangles.size(), zone);
        inner_first = first;
        inner_count = count;
    };
    const auto counts = ring_counts(radii, sectors);
    for (std::size_t ring = 1; ring < radii.size(); ++ring)
        add_ring(counts[ring], Vertex::plasma, [&](double angle) {
            return ring + 1 == radii.size() ? wall.wall_vertex(angle)
                                            : Vertex{.at = shape(radii[ring], wall.at(angle))};
        });
    if (!around) return {std::move(vertices), std::move(triangles), true};

    const Contour face = wall.offset(around->thickness);
    for (int ring = 1; ring <= layers[0]; ++ring)
        add_ring(inner_count, Vertex::conductor, [&](double angle) {
            if (ring == layers[0]) return face.wall_vertex(angle);
            return Vertex{.at = wall.at(angle) + (face.at(angle) - wall.at(angle)) * (1.0 * ring / layers[0])};
        });
    for (int ring = 1; ring <= layers[1]; ++ring)
        add_ring(inner_count, Vertex::vacuum, [&](double angle) {
            const Xz ray = face.at(angle) - centre;
            const Vertex end = around->outer_wall.wall_vertex(around->outer_wall.parameter_towards(centre, ray));
            if (ring == layers[1]) return end;
            return Vertex{.at = centre +
                                ray * std::pow((end.at - centre).length() / ray.length(), 1.0 * ring / layers[1])};
        });
    return split_into_zones(vertices, std::move(triangles), zones);
}

}  // namespace flumen::xmhd
