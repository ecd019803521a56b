// The reduced quintic (Bell) triangle: C1, with u and its first and second derivatives at each corner.
#pragma once

#include <array>

#include "solvers/xmhd/mesh/mesh.hpp"

namespace flumen::xmhd {

inline constexpr int vertex_dofs = 6;
inline constexpr int triangle_dofs = 18;

/// u, uR, uZ, uRR, uRZ, uZZ.
using Jet = std::array<double, vertex_dofs>;

/// The unknowns of a vertex are u, un, ut, unn, unt + k ut and utt - k un, along its normal and tangent, times its
/// scale to the order of each. So each wall condition fixes some of them and leaves the rest free.
Jet to_jet(const Mesh& mesh, int vertex, const double* dofs);

class BellTriangle {
public:
    BellTriangle(const Mesh& mesh, int triangle);

    /// Each shape function at a point, which may lie a little outside.
    std::array<Jet, triangle_dofs> shapes(Xz point) const;
    /// Their sum with these weights, in a fifth of the time.
    Jet sum(const std::array<double, triangle_dofs>& dofs, Xz point) const;

private:
    static constexpr int monomial_count = 21;

    Xz centre_;
    Xz first_slope_;  // gradients of two barycentric coordinates, in which even a thin triangle is well shaped
    Xz second_slope_;
    std::array<std::array<double, triangle_dofs>, monomial_count> coefficients_{};
};

/// One real field on the host, for work outside the steps. Its unknowns at a vertex begin at `dofs[vertex * stride]`.
class HostField {
public:
    HostField(const Mesh& mesh, const std::vector<BellTriangle>& triangles, const double* dofs,
              int stride = vertex_dofs)
        : mesh_(&mesh), triangles_(&triangles), dofs_(dofs), stride_(stride) {}

    const Mesh& mesh() const { return *mesh_; }
    Jet at_vertex(int vertex) const { return to_jet(*mesh_, vertex, dofs_ + vertex * stride_); }
    Jet at(Xz point) const { return in(mesh_->nearest(point), point); }
    Jet in(int triangle, Xz point) const;

private:
    const Mesh* mesh_;
    const std::vector<BellTriangle>* triangles_;
    const double* dofs_;
    std::ptrdiff_t stride_;
};

std::vector<BellTriangle> bell_triangles(const Mesh& mesh);

}  // namespace flumen::xmhd
