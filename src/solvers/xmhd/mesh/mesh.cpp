#include "solvers/xmhd/mesh/mesh.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "config/error.hpp"

namespace flumen::xmhd {

std::string to_string(Xz point) { return fmt::format("({:.5g}, {:.5g})", point.x, point.z); }

std::vector<std::array<int, 2>> open_sides(const std::vector<Triangle>& triangles) {
    std::vector<std::array<int, 2>> sides;
    for (const Triangle& triangle : triangles)
        for (int side = 0; side < 3; ++side) sides.push_back({triangle[side], triangle[(side + 1) % 3]});
    std::ranges::sort(sides);
    std::vector<std::array<int, 2>> open;
    for (const auto& [from, to] : sides)
        if (!std::ranges::binary_search(sides, std::array{to, from})) open.push_back({from, to});
    return open;
}

Mesh split_into_zones(const std::vector<Vertex>& vertices, std::vector<Triangle> triangles,
                      const std::vector<Vertex::Zone>& zones) {
    std::vector<Vertex> split;
    std::vector<int> latest(vertices.size(), -1);
    for (const auto zone : {Vertex::plasma, Vertex::conductor, Vertex::vacuum}) {
        std::vector<bool> is_used(vertices.size());
        for (std::size_t n = 0; n < 3 * triangles.size(); ++n)
            if (zones[n / 3] == zone) is_used[triangles[n / 3][n % 3]] = true;
        for (std::size_t vertex = 0; vertex < vertices.size(); ++vertex) {
            if (!is_used[vertex]) continue;
            const int twin = std::exchange(latest[vertex], static_cast<int>(split.size()));
            if (twin >= 0 && split[twin].twin >= 0)
                throw InputError("the plasma, the conductor and the vacuum all meet at {}", to_string(split[twin].at));
            if (twin >= 0) split[twin].twin = latest[vertex];
            split.push_back(vertices[vertex]);
            split.back().zone = zone;
            split.back().twin = twin;
        }
        for (std::size_t n = 0; n < 3 * triangles.size(); ++n)
            if (zones[n / 3] == zone) triangles[n / 3][n % 3] = latest[triangles[n / 3][n % 3]];
    }
    return {std::move(split), std::move(triangles), true};
}

Mesh::Mesh(std::vector<Vertex> vertices, std::vector<Triangle> triangles, bool curved, Xz period)
    : vertices_(std::move(vertices)), triangles_(std::move(triangles)), curved_(curved), period_(period) {
    find_walls();
    scales_.resize(vertices_.size());
    std::vector<int> valences(vertices_.size());
    for (int triangle = 0; triangle < triangle_count(); ++triangle) {
        const auto [first, second, third] = corners(triangle);
        const double area = cross(second - first, third - first);
        bool sound = area > 1e-9 * dot(second - first, second - first);
        for (const auto& [a, b] : {std::pair{0.0, 0.0}, {0.5, 0}, {1, 0}, {0.5, 0.5}, {0, 1}, {0, 0.5}}) {
            const Mapped point = map(triangle, a, b);
            sound = sound && cross(point.along_first, point.along_second) > 0;
        }
        if (!sound)
            throw InputError("the mesh is folded or flat at {}: the triangle there has no positive area",
                             to_string((first + second + third) * (1.0 / 3)));
        for (const int vertex : triangles_[triangle]) {
            scales_[vertex] += std::sqrt(area);
            ++valences[vertex];
        }
    }
    for (int vertex = 0; vertex < vertex_count(); ++vertex) {
        const int twin = vertices_[vertex].twin;
        scales_[vertex] = twin >= 0 && twin < vertex ? scales_[twin] : scales_[vertex] / valences[vertex];
    }
    fill_buckets();
}

void Mesh::find_walls() {
    const auto open = open_sides(triangles_);
    for (const Triangle& triangle : triangles_) {
        int& sides = wall_sides_.emplace_back();
        for (int side = 0; side < 3; ++side)
            if (std::ranges::binary_search(open, std::array{triangle[side], triangle[(side + 1) % 3]}))
                sides |= 1 << side;
    }
}

std::array<Xz, 3> Mesh::corners(int triangle) const {
    std::array<Xz, 3> points;
    for (int corner = 0; corner < 3; ++corner) points[corner] = vertices_[triangles_[triangle][corner]].at;
    for (const auto axis : {&Xz::x, &Xz::z}) {
        const double highest = std::max({points[0].*axis, points[1].*axis, points[2].*axis});
        for (Xz& point : points)
            if (highest - point.*axis > period_.*axis / 2) point.*axis += period_.*axis;
    }
    return points;
}

// The wall's height over the chord is the quintic with the slope and curvature of both ends.
std::array<double, 2> Mesh::bulge(int triangle, int side, double s) const {
    const Vertex& from = vertices_[triangles_[triangle][side]];
    const Vertex& to = vertices_[triangles_[triangle][(side + 1) % 3]];
    const Xz chord = to.at - from.at;
    const auto slope = [&](const Vertex& end) { return cross(end.normal.turned(), chord) / cross(end.normal, chord); };
    const auto bend = [&](const Vertex& end) {
        const double outward = cross(end.normal, chord) > 0 ? 1 : -1;
        return -outward * end.curvature * chord.length() * std::pow(1 + slope(end) * slope(end), 1.5);
    };
    const double first = slope(from);
    const double last = -slope(to);
    const double first_slope = first + bend(from) / 2;
    const double last_slope = -last - bend(to) / 2;
    const double square = 3 * (last - first) - 2 * first_slope - last_slope;
    const double cube = 2 * (first - last) + first_slope + last_slope;
    return {first + s * (first_slope + s * (square + s * cube)), first_slope + s * (2 * square + 3 * s * cube)};
}

Mesh::Mapped Mesh::map(int triangle, double a, double b) const {
    const auto points = corners(triangle);
    Mapped mapped{{}, points[1] - points[0], points[2] - points[0]};
    mapped.at = points[0] + mapped.along_first * a + mapped.along_second * b;
    const std::array weights{1 - a - b, a, b};
    for (int side = 0; side < 3; ++side) {
        if (!curved_ || !is_wall(triangle, side)) continue;
        const int next = (side + 1) % 3;
        const Xz outward = (points[side] - points[next]).turned();
        const auto [height, slope] = bulge(triangle, side, (1 + weights[next] - weights[side]) / 2);
        const double both = weights[side] * weights[next];
        std::array<double, 3> changes{};
        changes[side] = weights[next] * height - both * slope / 2;
        changes[next] = weights[side] * height + both * slope / 2;
        mapped.at = mapped.at + outward * (both * height);
        mapped.along_first = mapped.along_first + outward * (changes[1] - changes[0]);
        mapped.along_second = mapped.along_second + outward * (changes[2] - changes[0]);
    }
    return mapped;
}

double Mesh::depth_in(int triangle, Xz point) const {
    const auto points = corners(triangle);
    const double area = cross(points[1] - points[0], points[2] - points[0]);
    double depth = 1;
    for (int side = 0; side < 3; ++side) {
        const Xz chord = points[(side + 1) % 3] - points[side];
        double inward = cross(chord, point - points[side]);
        if (curved_ && is_wall(triangle, side)) {
            const double s = std::clamp(dot(chord, point - points[side]) / dot(chord, chord), 0.0, 1.0);
            inward += dot(chord, chord) * (s * (1 - s) * bulge(triangle, side, s)[0] + 1e-5);
        }
        depth = std::min(depth, inward / area);
    }
    return depth;
}

std::array<int, 2> Mesh::bucket_of(Xz point) const {
    const auto along = [&](double Xz::* axis) {
        const double fraction = (point.*axis - lower_.*axis) / (upper_.*axis - lower_.*axis);
        return static_cast<int>(std::clamp(fraction * buckets_along_, 0.0, buckets_along_ - 1.0));
    };
    return {along(&Xz::x), along(&Xz::z)};
}

void Mesh::fill_buckets() {
    const auto widen = [](Xz& lower, Xz& upper, Xz point) {
        lower = {std::min(lower.x, point.x), std::min(lower.z, point.z)};
        upper = {std::max(upper.x, point.x), std::max(upper.z, point.z)};
    };
    lower_ = upper_ = vertices_[0].at;
    for (const Vertex& vertex : vertices_) widen(lower_, upper_, vertex.at);
    buckets_along_ = 1 + static_cast<int>(std::sqrt(vertex_count()));
    buckets_.resize(static_cast<std::size_t>(buckets_along_) * buckets_along_);
    for (int triangle = 0; triangle < triangle_count(); ++triangle) {
        Xz lower = corners(triangle)[0];
        Xz upper = lower;
        for (const Xz corner : corners(triangle)) widen(lower, upper, corner);
        const double margin = (wall_sides_[triangle] != 0 ? 0.3 : 1e-6) * (upper - lower).length();
        const auto first = bucket_of(lower - Xz{margin, margin});
        const auto last = bucket_of(upper + Xz{margin, margin});
        for (int i = first[0]; i <= last[0]; ++i)
            for (int k = first[1]; k <= last[1]; ++k) buckets_[i * buckets_along_ + k].push_back(triangle);
    }
}

int Mesh::nearest(Xz point, std::optional<Vertex::Zone> within) const {
    const auto [i, k] = bucket_of(point);
    int best = -1;
    double deepest = 0;
    const auto consider = [&](int triangle) {
        if (within && zone(triangle) != *within) return;
        if (const double depth = depth_in(triangle, point); best < 0 || depth > deepest) {
            best = triangle;
            deepest = depth;
        }
    };
    for (const int triangle : buckets_[i * buckets_along_ + k]) consider(triangle);
    if (best < 0)
        for (int triangle = 0; triangle < triangle_count(); ++triangle) consider(triangle);
    return best < 0 ? nearest(point) : best;
}

std::optional<int> Mesh::find(Xz point) const {
    const int triangle = nearest(point);
    return depth_in(triangle, point) > -1e-7 ? std::optional(triangle) : std::nullopt;
}

}  // namespace flumen::xmhd
