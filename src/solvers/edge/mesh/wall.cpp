#include "solvers/edge/mesh/wall.hpp"

#include <algorithm>

namespace flumen::edge {

double parallel_area(const Mesh& mesh, const Cell& cell, int side) {
    if (mesh.field_side < 0 || side / 2 != mesh.field_side / 2) return 0;
    const Corner& from = cell.end(side, 0);
    const Corner& to = cell.end(side, 1);
    return 2 * mesh.plane_step * (to.psi - from.psi) / (from.field + to.field);
}

double side_area(const Mesh& mesh, const Cell& cell, int side) {
    return length(cell.end(side, 1).at - cell.end(side, 0).at) * mesh.depth(cell.middle(side));
}

double circulation_at(const Mesh& mesh, const Corner& corner) {
    return (mesh.is_torus ? -1 : 1) * corner.toroidal_field / (corner.field * corner.field) * mesh.depth(corner.at);
}

bool is_sheath(const Mesh& mesh, const Cell& cell, int side) {
    return cell.neighbours[side] == beyond::wall && parallel_area(mesh, cell, side) != 0;
}

WallPatch::WallPatch(const Mesh& mesh, const Cell& cell, int side)
    : at(cell.middle(side)),
      length(tokamak::length(cell.end(side, 1).at - cell.end(side, 0).at)),
      area(side_area(mesh, cell, side)),
      exposed_area(area) {
    if (!mesh.wall) return;
    const tokamak::Polygon& wall = *mesh.wall;
    const auto span = [&](double from, double to) { return std::remainder(to - from, wall.perimeter()); };
    double ends[2] = {wall.nearest(cell.end(side, 0).at), wall.nearest(cell.end(side, 1).at)};
    exposed_area = std::min(area, std::abs(span(ends[0], ends[1])) * mesh.depth(at));

    // Plasma reaches the wall along the field, so follow the cell's two surfaces to it.
    if (parallel_area(mesh, cell, side) != 0) {
        std::optional<double> hits[2];
        for (int n = 0; n < 2; ++n) {
            const Point end = cell.end(side, n).at;
            const Point along = end - cell.end(side::opposite(side), n).at;
            hits[n] = wall.crossing(end, end + (wall.contains(end) ? 3 : -3) * along);
        }
        for (int n = 0; n < 2 && hits[0] && hits[1]; ++n) ends[n] = *hits[n];
    }
    const double least = parallel_area(mesh, cell, side) != 0 ? length : length / 4;
    length = std::max(std::abs(span(ends[0], ends[1])), least);
    arc = std::fmod(ends[0] + span(ends[0], ends[1]) / 2 + wall.perimeter(), wall.perimeter());
    at = wall.at(arc);
    area = length * mesh.depth(at);
}

}  // namespace flumen::edge
