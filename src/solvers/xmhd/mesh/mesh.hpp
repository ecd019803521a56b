// Triangles in the poloidal plane, on the host. x is the major radius R in a torus.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

namespace flumen::xmhd {

struct Xz {
    double x = 0;
    double z = 0;

    Xz operator+(Xz other) const { return {x + other.x, z + other.z}; }
    Xz operator-(Xz other) const { return {x - other.x, z - other.z}; }
    Xz operator*(double factor) const { return {x * factor, z * factor}; }
    double length() const { return std::hypot(x, z); }
    Xz unit() const { return *this * (1 / length()); }
    /// A quarter turn anticlockwise, which takes the wall's normal to its tangent.
    Xz turned() const { return {-z, x}; }
};

inline double dot(Xz a, Xz b) { return a.x * b.x + a.z * b.z; }
inline double cross(Xz a, Xz b) { return a.x * b.z - a.z * b.x; }
std::string to_string(Xz point);

struct Vertex {
    enum Place : int { inside, wall, corner };
    enum Zone : int { plasma, conductor, vacuum };

    Xz at;
    Place place = inside;  // the walls at a corner are straight and meet at a right angle
    Xz normal{1, 0};       // outward; derivatives are stored along it and along the tangent
    double curvature = 0;  // positive where the wall is convex
    Zone zone = plasma;
    /// On a face between two zones, each has a vertex of its own, with the inner one's normal. This is the other.
    int twin = -1;
};

using Triangle = std::array<int, 3>;

class Mesh {
public:
    /// Triangles run anticlockwise. Throws an InputError if one is folded over. `period` is zero along an axis with
    /// walls. A `curved` wall follows the normals and curvatures of its vertices.
    Mesh(std::vector<Vertex> vertices, std::vector<Triangle> triangles, bool curved, Xz period = {});

    const std::vector<Vertex>& vertices() const { return vertices_; }
    const std::vector<Triangle>& triangles() const { return triangles_; }
    int vertex_count() const { return static_cast<int>(vertices_.size()); }
    int triangle_count() const { return static_cast<int>(triangles_.size()); }
    bool is_curved() const { return curved_; }
    Xz period() const { return period_; }

    std::array<Xz, 3> corners(int triangle) const;
    Vertex::Zone zone(int triangle) const { return vertices_[triangles_[triangle][0]].zone; }
    bool in_plasma(int triangle) const { return zone(triangle) == Vertex::plasma; }
    /// Side s runs from corner s to the next. The faces of a zone count as its walls.
    bool is_wall(int triangle, int side) const { return ((wall_sides_[triangle] >> side) & 1) != 0; }
    /// The size of the triangles round a vertex, by whose powers its derivatives are scaled.
    double scale(int vertex) const { return scales_[vertex]; }

    struct Mapped {
        Xz at;
        Xz along_first;  // derivatives with respect to the two coordinates
        Xz along_second;
    };
    /// The point with barycentric coordinates (1 - a - b, a, b), in a triangle that reaches to the true wall.
    Mapped map(int triangle, double a, double b) const;

    /// The triangle that holds the point, if any does.
    std::optional<int> find(Xz point) const;
    bool holds_plasma_at(Xz point) const { return find(point) && in_plasma(nearest(point)); }
    /// Whether it lies in this triangle, and clear of the sides. That spares a search.
    bool surely_holds(int triangle, Xz point) const { return depth_in(triangle, point) > 1e-3; }
    /// The triangle that holds it, or one close by; if a zone is given, of that.
    int nearest(Xz point, std::optional<Vertex::Zone> within = {}) const;

private:
    void find_walls();
    void fill_buckets();
    std::array<int, 2> bucket_of(Xz point) const;
    /// How far the wall stands out from a side, over s (1 - s), at the fraction s of it; and the slope of that.
    std::array<double, 2> bulge(int triangle, int side, double s) const;
    /// The least barycentric coordinate, counted from the true wall.
    double depth_in(int triangle, Xz point) const;

    std::vector<Vertex> vertices_;
    std::vector<Triangle> triangles_;
    bool curved_;
    Xz period_;
    std::vector<int> wall_sides_;
    std::vector<double> scales_;
    Xz lower_;
    Xz upper_;
    int buckets_along_ = 1;
    std::vector<std::vector<int>> buckets_;
};

/// A mesh with curved walls, from one piece whose triangles have zones. The vertices on the faces must have their
/// normals. Those of the plasma come first.
Mesh split_into_zones(const std::vector<Vertex>& vertices, std::vector<Triangle> triangles,
                      const std::vector<Vertex::Zone>& zones);

/// The sides that belong to one triangle only, each as {from, to} with the mesh on its left.
std::vector<std::array<int, 2>> open_sides(const std::vector<Triangle>& triangles);

}  // namespace flumen::xmhd
