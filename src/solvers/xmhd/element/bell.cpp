#include "solvers/xmhd/element/bell.hpp"

#include <algorithm>
#include <numeric>

namespace flumen::xmhd {
namespace {

/// The derivatives along x and z, from those along two coordinates with these gradients.
Jet chained(const Jet& u, Xz a, Xz b) {
    return {u[0],
            u[1] * a.x + u[2] * b.x,
            u[1] * a.z + u[2] * b.z,
            u[3] * a.x * a.x + 2 * u[4] * a.x * b.x + u[5] * b.x * b.x,
            u[3] * a.x * a.z + u[4] * (a.x * b.z + a.z * b.x) + u[5] * b.x * b.z,
            u[3] * a.z * a.z + 2 * u[4] * a.z * b.z + u[5] * b.z * b.z};
}

/// a^i b^k, by rising degree.
std::array<Jet, 21> plain_monomials(double a, double b) {
    std::array<double, 8> of_a{0, 0, 1};  // from the power -2, which only ever meets a factor of zero
    std::array<double, 8> of_b{0, 0, 1};
    for (int n = 3; n < 8; ++n) {
        of_a[n] = of_a[n - 1] * a;
        of_b[n] = of_b[n - 1] * b;
    }
    std::array<Jet, 21> jets{};
    for (int degree = 0, n = 0; degree <= 5; ++degree) {
        for (int k = 0, i = degree; k <= degree; ++k, --i) {
            const auto term = [&](int less_a, int less_b) { return of_a[2 + i - less_a] * of_b[2 + k - less_b]; };
            jets[n++] = {term(0, 0),         i * term(1, 0),          k * term(0, 1), i * (i - 1) * term(2, 0),
                         i * k * term(1, 1), k * (k - 1) * term(0, 2)};
        }
    }
    return jets;
}

/// Gauss-Jordan elimination with row pivoting. The solutions replace the columns after the square part.
template <std::size_t rows, std::size_t columns>
void eliminate(std::array<std::array<double, columns>, rows>& system) {
    for (std::size_t step = 0; step < rows; ++step) {
        const auto size = [&](const auto& row) { return std::abs(row[step]); };
        std::swap(system[step], *std::ranges::max_element(system.begin() + step, system.end(), {}, size));
        const double scale = 1 / system[step][step];
        for (double& entry : system[step]) entry *= scale;
        for (std::size_t row = 0; row < rows; ++row) {
            const double factor = row == step ? 0 : system[row][step];
            for (std::size_t n = 0; n < columns; ++n) system[row][n] -= factor * system[step][n];
        }
    }
}

}  // namespace

Jet to_jet(const Mesh& mesh, int vertex, const double* dofs) {
    const Vertex& at = mesh.vertices()[vertex];
    const double per_length = 1 / mesh.scale(vertex);
    const double per_area = per_length * per_length;
    const double normal = dofs[1] * per_length;
    const double tangential = dofs[2] * per_length;
    return chained({dofs[0], normal, tangential, dofs[3] * per_area, dofs[4] * per_area - at.curvature * tangential,
                    dofs[5] * per_area + at.curvature * normal},
                   at.normal, at.normal.turned());
}

BellTriangle::BellTriangle(const Mesh& mesh, int triangle) {
    const auto corners = mesh.corners(triangle);
    const Xz first = corners[1] - corners[0];
    const Xz second = corners[2] - corners[0];
    centre_ = corners[0] + (first + second) * (1.0 / 3);
    first_slope_ = second.turned() * (-1 / cross(first, second));
    second_slope_ = first.turned() * (1 / cross(first, second));

    constexpr std::array<Xz, 3> reference{{{-1.0 / 3, -1.0 / 3}, {2.0 / 3, -1.0 / 3}, {-1.0 / 3, 2.0 / 3}}};
    std::array<std::array<double, monomial_count + triangle_dofs>, monomial_count> system{};
    for (int corner = 0; corner < 3; ++corner) {
        const auto at_corner = plain_monomials(reference[corner].x, reference[corner].z);
        for (int dof = 0; dof < vertex_dofs; ++dof) {
            for (int m = 0; m < monomial_count; ++m) system[corner * vertex_dofs + dof][m] = at_corner[m][dof];
            Jet unit{};
            unit[dof] = 1;
            const Jet wanted = chained(to_jet(mesh, mesh.triangles()[triangle][corner], unit.data()),
                                       {first.x, second.x}, {first.z, second.z});
            for (int row = 0; row < vertex_dofs; ++row)
                system[corner * vertex_dofs + row][monomial_count + corner * vertex_dofs + dof] = wanted[row];
        }
        // The normal derivative is cubic along the side: the quintic terms give it no fourth power.
        const int next = (corner + 1) % 3;
        const Xz normal = (corners[next] - corners[corner]).turned();
        const Xz across = Xz{dot(first_slope_, normal), dot(second_slope_, normal)}.unit();
        const Xz side = reference[next] - reference[corner];
        const auto along = plain_monomials(side.x, side.z);
        for (int m = 15; m < monomial_count; ++m)
            system[triangle_dofs + corner][m] = across.x * along[m][1] + across.z * along[m][2];
    }
    eliminate(system);
    for (int m = 0; m < monomial_count; ++m)
        std::copy_n(system[m].begin() + monomial_count, triangle_dofs, coefficients_[m].begin());
}

std::array<Jet, triangle_dofs> BellTriangle::shapes(Xz point) const {
    const auto powers = plain_monomials(dot(point - centre_, first_slope_), dot(point - centre_, second_slope_));
    std::array<std::array<double, triangle_dofs>, vertex_dofs> sums{};
    for (int order = 0; order < vertex_dofs; ++order)
        for (int m = 0; m < monomial_count; ++m)
            for (int dof = 0; dof < triangle_dofs; ++dof) sums[order][dof] += coefficients_[m][dof] * powers[m][order];
    std::array<Jet, triangle_dofs> jets{};
    for (int dof = 0; dof < triangle_dofs; ++dof)
        jets[dof] = chained({sums[0][dof], sums[1][dof], sums[2][dof], sums[3][dof], sums[4][dof], sums[5][dof]},
                            first_slope_, second_slope_);
    return jets;
}

Jet BellTriangle::sum(const std::array<double, triangle_dofs>& dofs, Xz point) const {
    const auto powers = plain_monomials(dot(point - centre_, first_slope_), dot(point - centre_, second_slope_));
    Jet total{};
    for (int m = 0; m < monomial_count; ++m) {
        const double weight = std::transform_reduce(dofs.begin(), dofs.end(), coefficients_[m].begin(), 0.0);
        for (int order = 0; order < vertex_dofs; ++order) total[order] += weight * powers[m][order];
    }
    return chained(total, first_slope_, second_slope_);
}

Jet HostField::in(int triangle, Xz point) const {
    std::array<double, triangle_dofs> dofs{};
    for (int corner = 0; corner < 3; ++corner)
        std::copy_n(dofs_ + mesh_->triangles()[triangle][corner] * stride_, vertex_dofs, &dofs[corner * vertex_dofs]);
    return (*triangles_)[triangle].sum(dofs, point);
}

std::vector<BellTriangle> bell_triangles(const Mesh& mesh) {
    std::vector<BellTriangle> triangles;
    triangles.reserve(mesh.triangles().size());
    for (int triangle = 0; triangle < mesh.triangle_count(); ++triangle) triangles.emplace_back(mesh, triangle);
    return triangles;
}

}  // namespace flumen::xmhd
