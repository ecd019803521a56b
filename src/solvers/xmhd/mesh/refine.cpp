#include "solvers/xmhd/mesh/refine.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace flumen::xmhd {
namespace {

using Ends = std::array<int, 2>;

Ends ends_of(const Triangle& triangle, int side) {
    const auto [low, high] = std::minmax(triangle[side], triangle[(side + 1) % 3]);
    return {low, high};
}

Vertex middle_of(const Mesh& mesh, int triangle, int side) {
    constexpr std::array<Xz, 3> reference{{{0, 0}, {1, 0}, {0, 1}}};
    const Xz step = reference[(side + 1) % 3] - reference[side];
    const auto at = [&](double share) {
        const Xz place = reference[side] + step * share;
        return mesh.map(triangle, place.x, place.z).at;
    };
    Vertex middle{.at = at(0.5), .zone = mesh.zone(triangle)};
    if (!mesh.is_wall(triangle, side)) return middle;
    constexpr double apart = 0.01;
    const Xz slope = (at(0.5 + apart) - at(0.5 - apart)) * (0.5 / apart);
    const Xz bend = (at(0.5 + apart) + at(0.5 - apart) - middle.at * 2) * (1 / (apart * apart));
    middle.place = Vertex::wall;
    middle.normal = slope.unit().turned() * -1;
    if (mesh.is_curved()) middle.curvature = cross(slope, bend) / std::pow(slope.length(), 3);
    return middle;
}

int longest_side(const Mesh& mesh, int triangle) {
    const auto corners = mesh.corners(triangle);
    return std::ranges::max({0, 1, 2}, {},
                            [&](int side) { return (corners[(side + 1) % 3] - corners[side]).length(); });
}

/// The new vertex of each side that is cut. Those of a face are cut in both its zones.
std::map<Ends, int> cut_sides(const Mesh& mesh, const std::vector<bool>& marked, std::vector<Vertex>& vertices) {
    const auto twin_of = [&](Ends ends) {
        const auto [low, high] = std::minmax(mesh.vertices()[ends[0]].twin, mesh.vertices()[ends[1]].twin);
        return Ends{low, high};
    };
    std::map<Ends, int> middles;
    const auto is_cut = [&](int triangle, int side) {
        const Ends ends = ends_of(mesh.triangles()[triangle], side);
        return middles.contains(ends) || (mesh.is_wall(triangle, side) && middles.contains(twin_of(ends)));
    };
    for (std::size_t before = 1; before != middles.size();) {
        before = middles.size();
        for (int n = 0; n < 3 * mesh.triangle_count(); ++n) {
            const int triangle = n / 3;
            const bool follows = n % 3 == longest_side(mesh, triangle) &&
                                 (is_cut(triangle, 0) || is_cut(triangle, 1) || is_cut(triangle, 2));
            if (marked[triangle] || follows || is_cut(triangle, n % 3))
                middles.try_emplace(ends_of(mesh.triangles()[triangle], n % 3), -1);
        }
    }
    // Inner zones first, since a twin takes the inner vertex's normal.
    for (const auto zone : {Vertex::plasma, Vertex::conductor, Vertex::vacuum}) {
        for (int n = 0; n < 3 * mesh.triangle_count(); ++n) {
            const auto own = middles.find(ends_of(mesh.triangles()[n / 3], n % 3));
            if (mesh.zone(n / 3) != zone || own == middles.end() || own->second >= 0) continue;
            own->second = static_cast<int>(vertices.size());
            Vertex middle = middle_of(mesh, n / 3, n % 3);
            const auto other = middles.find(twin_of(own->first));
            if (middle.place == Vertex::wall && other != middles.end() && other->second >= 0) {
                middle = vertices[other->second];
                middle.zone = zone;
                middle.twin = other->second;
                vertices[other->second].twin = own->second;
            }
            vertices.push_back(middle);
        }
    }
    return middles;
}

}  // namespace

Roughness::Roughness(const std::vector<HostField>& fields) : jumps(fields[0].mesh().triangle_count()) {
    const Mesh& mesh = fields[0].mesh();
    struct Side {
        int triangle;
        double height;
        std::vector<double> bends;  // the second derivative across it, as [point][field]
    };
    std::map<Ends, Side> unpaired;
    for (int triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
        const auto corners = mesh.corners(triangle);
        const double area = cross(corners[1] - corners[0], corners[2] - corners[0]) / 2;
        for (int n = 0; n < 3; ++n) {
            const Ends ends = ends_of(mesh.triangles()[triangle], n);
            const bool rises = ends[0] == mesh.triangles()[triangle][n];
            const Xz along = corners[(n + 1) % 3] - corners[n];
            const Xz normal = along.unit().turned();
            Side side{triangle, 2 * area / along.length(), {}};
            for (const double fraction : {0.25, 0.75}) {
                for (const HostField& field : fields) {
                    const Jet u = field.in(triangle, corners[n] + along * (rises ? fraction : 1 - fraction));
                    slopes += area * (u[1] * u[1] + u[2] * u[2]);
                    side.bends.push_back(dot(normal, {dot(normal, {u[3], u[4]}), dot(normal, {u[4], u[5]})}));
                }
            }
            const auto [other, is_first] = unpaired.try_emplace(ends, side);
            if (is_first) continue;
            const double height = std::min(side.height, other->second.height);
            for (std::size_t k = 0; k < side.bends.size(); ++k)
                for (const int sharer : {triangle, other->second.triangle})
                    jumps[sharer] +=
                        along.length() * height * std::pow(height * (side.bends[k] - other->second.bends[k]), 2) / 2;
            unpaired.erase(other);
        }
    }
}

Mesh refined(const Mesh& mesh, const std::vector<double>& errors, double share) {
    std::vector<int> order(errors.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int triangle) { return -errors[triangle]; });
    std::vector<bool> marked(errors.size());
    for (int n = 0; n < share * mesh.triangle_count(); ++n) marked[order[n]] = true;

    std::vector<Vertex> vertices = mesh.vertices();
    const auto middles = cut_sides(mesh, marked, vertices);
    std::vector<Triangle> triangles;
    const auto bisect = [&](const auto& again, const Triangle& corners) -> void {
        const auto middle = middles.find(ends_of(corners, 0));
        if (middle == middles.end()) return triangles.push_back(corners);
        again(again, {corners[2], corners[0], middle->second});
        again(again, {corners[1], corners[2], middle->second});
    };
    for (int triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
        Triangle corners = mesh.triangles()[triangle];
        std::ranges::rotate(corners, corners.begin() + longest_side(mesh, triangle));
        bisect(bisect, corners);
    }
    return {std::move(vertices), std::move(triangles), mesh.is_curved(), mesh.period()};
}

}  // namespace flumen::xmhd
