#include "solvers/edge/mesh/diffusion.hpp"

namespace flumen::edge {

DiffusionWeights::DiffusionWeights(const Mesh& mesh, const Cell& cell, Along along) {
    const Point b = along == Along::all_directions ? Point{} : cell.poloidal_field;
    for (const int first : {side::inner, side::outer})
        for (const int second : {side::behind, side::ahead}) {
            const Point d1 = mesh.offset(cell, first);
            const Point d2 = mesh.offset(cell, second);
            const double determinant = cross(d1, d2);
            const Point e1 = (-1 / determinant) * turned(d2);
            const Point e2 = (1 / determinant) * turned(d1);
            const double volume = std::abs(determinant) / 4 * mesh.depth(cell.mean());
            const auto product = [&](Point u, Point v) { return volume * (dot(u, v) - dot(u, b) * dot(v, b)); };
            const double t11 = larger(product(e1, e1), 0.0);
            const double t22 = larger(product(e2, e2), 0.0);
            const bool is_skew = std::abs(dot(e1, e2) - dot(e1, b) * dot(e2, b)) > 1e-10 * length(e1) * length(e2);
            const double t12 = is_skew ? product(e1, e2) : 0;

            // Without a neighbour, that difference takes the value that lets nothing through the side.
            const bool has_first = cell.neighbours[first] >= 0;
            const bool has_second = cell.neighbours[second] >= 0;
            if (has_first) across[first] += has_second || !is_skew ? t11 : t11 - t12 * t12 / t22;
            if (has_second) across[second] += has_first || !is_skew ? t22 : t22 - t12 * t12 / t11;
            if (has_first && has_second) corner[first][second - 2] = t12;
        }
}

}  // namespace flumen::edge
