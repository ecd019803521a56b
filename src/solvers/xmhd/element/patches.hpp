// A patch is 25 points of one triangle, with the shape functions at each. The same kernels serve patches that
// integrate over a triangle or along the wall, and those that sample for a snapshot or a probe.
#pragma once

#include <cstddef>
#include <vector>

#include "exec/array.hpp"
#include "solvers/xmhd/element/bell.hpp"
#include "solvers/xmhd/element/pack.hpp"

namespace flumen::xmhd {

inline constexpr int patch_points = 25;
/// A row holds one quantity at the points of a patch. Its spare places repeat the first point, with no weight.
inline constexpr int row_size = padded(patch_points);
inline constexpr int basis_size = vertex_dofs * triangle_dofs * row_size;

struct Geometry {
    enum Row : int { x, z, weight, normal_x, normal_z, height, plasma, conductor, rows };
};

struct Sample {
    Xz at;
    double weight = 0;  // area or length, without R
    Xz normal{};
    double height = 1;  // of the triangle, over its side on the wall
};

struct Patch {
    int triangle;
    std::vector<Sample> samples;  // at most `patch_points`
};

/// Exact to degree 10.
Patch volume_patch(const Mesh& mesh, int triangle);
Patch wall_patch(const Mesh& mesh, int triangle, int side);

struct GaussPoint {
    double at;  // from 0 to 1
    double weight;
};
std::vector<GaussPoint> gauss_legendre(int count);

class Patches {
public:
    Patches() = default;
    Patches(std::vector<Patch> patches, const Mesh& mesh, const std::vector<BellTriangle>& triangles, bool torus);

    const std::vector<Patch>& on_host() const { return patches_; }
    /// [patch][derivative][shape function][row].
    const double* basis() const { return basis_.data(); }
    /// [patch][Geometry::Row][row].
    const double* geometry() const { return geometry_.data(); }

private:
    std::vector<Patch> patches_;
    exec::Array<double> basis_;
    exec::Array<double> geometry_;
};

}  // namespace flumen::xmhd
