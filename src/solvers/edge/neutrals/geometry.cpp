#include "solvers/edge/neutrals/geometry.hpp"

#include "solvers/edge/mesh/wall.hpp"

namespace flumen::edge {

FlightGeometry::FlightGeometry(const Mesh& mesh, const FaceRules& rules) {
    constexpr double least_slope = 1e-7;  // a flat side is taken as a very blunt cone
    std::vector<FlightCell> all(mesh.size());
    std::vector<Surface> faces;
    for (int n = 0; n < mesh.size(); ++n) {
        const Cell& cell = mesh.cells[n];
        FlightCell& made = all[n];
        const Point b = cell.poloidal_field;
        made.field = {b.r, std::copysign(std::sqrt(larger(1 - dot(b, b), 0.0)), cell.corners[0].toroidal_field), b.z};
        made.volume = mesh.volume(cell);
        for (int s = 0; s < side::count; ++s) {
            made.corners[s] = cell.corners[s].at;
            const int other = cell.neighbours[s];
            if (other == beyond::nothing) {
                made.sides[s] = {0, 0, 1, n};
                continue;
            }
            const Point from = cell.end(s, 0).at;
            const Point to = cell.end(s, 1).at;
            Point normal = -side::outward(s) * turned(unit(to - from));
            if (mesh.is_torus && std::abs(normal.r) < least_slope) normal.r = std::copysign(least_slope, normal.z);
            made.sides[s] = {normal.r, normal.z, dot(normal, cell.middle(s)), other};
            if (other >= 0) {
                made.shifts[s] = mesh.cells[other].middle(side::opposite(s)) - cell.middle(s);
                continue;
            }
            made.sides[s].beyond = -1 - static_cast<int>(faces.size());
            Surface& surface = faces.emplace_back(Surface{n, s, other == beyond::wall, from, to});
            if (!surface.is_wall) continue;
            // The staircase has more area than the wall, and pumps so much less of what meets it.
            const WallPatch patch(mesh, cell, s);
            const auto wall = rules.wall(patch.at, cell);
            surface.albedo = 1 - (1 - wall.albedo) * patch.exposed_area / side_area(mesh, cell, s);
            surface.reflection = wall.reflection;
            surface.reflected_energy = wall.reflected_energy;
        }
    }
    cells.upload(all);
    surfaces.upload(faces);
}

}  // namespace flumen::edge
