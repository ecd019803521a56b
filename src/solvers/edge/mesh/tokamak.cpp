// From an equilibrium file to cells: the lines are traced beyond the wall, and the cells outside it are then dropped.
#include <algorithm>
#include <map>
#include <numbers>

#include "config/error.hpp"
#include "solvers/edge/mesh/flux_lines.hpp"
#include "solvers/edge/mesh/makers.hpp"
#include "tokamak/case_keys.hpp"

namespace flumen::edge {
namespace {

using tokamak::Equilibrium;

/// Slides the nodes along their surfaces, by more the farther these are from the middle one. The cuts stay.
void skew_column(const Equilibrium& equilibrium, const Levels& levels, double skew, Column& column) {
    const Column upright = column;
    const int cells = static_cast<int>(column.size()) - 1;
    const int rings = static_cast<int>(levels.values.size()) - 1;
    for (int i = 1; i < cells; ++i)
        for (int j = 0; j <= rings; ++j) {
            const double turn = 2 * std::numbers::pi / cells;
            const double place = i + skew * (2.0 * j / rings - 1) * std::sin(turn * i) / turn;
            const LineNode& before = upright[static_cast<int>(place)][j];
            const LineNode& after = upright[static_cast<int>(place) + 1][j];
            if (before.number < 0 || after.number < 0) continue;
            column[i][j].at =
                equilibrium.project(before.at + (place - std::floor(place)) * (after.at - before.at), levels.values[j]);
        }
}

void add_cells(const Equilibrium& equilibrium, const Levels& levels, const std::vector<Column>& columns, Mesh& mesh) {
    int line = 0;
    for (const Column& column : columns)
        for (std::size_t i = 1; i < column.size(); ++i, ++line)
            for (int j = 0; j + 1 < std::ssize(levels.values); ++j) {
                const std::array nodes{column[i - 1][j], column[i - 1][j + 1], column[i][j + 1], column[i][j]};
                if (std::ranges::any_of(nodes, [](const LineNode& node) { return node.number < 0; })) continue;
                Cell cell;
                for (int n = 0; n < 4; ++n)
                    cell.corners[n] = {nodes[n].at, nodes[n].number,
                                       equilibrium.psi_at(levels.values[n == 1 || n == 2 ? j + 1 : j])};
                cell.place = {j, line};
                cell.level = (levels.values[j] + levels.values[j + 1]) / 2;
                cell.level_width = levels.values[j + 1] - levels.values[j];
                cell.centre = equilibrium.project(cell.mean(), cell.level);
                // Lines that part around an X-point behind the wall make a cell far from its own surface.
                const double size = std::max(length(nodes[2].at - nodes[0].at), length(nodes[3].at - nodes[1].at));
                if (equilibrium.wall().contains(cell.centre) && length(cell.centre - cell.mean()) < size / 2)
                    mesh.cells.push_back(cell);
            }
}

void join_cells(Mesh& mesh) {
    std::map<std::array<int, 2>, int> owners;
    const auto edge = [](const Cell& cell, int side) {
        return std::array{cell.end(side, 0).node, cell.end(side, 1).node};
    };
    for (int n = 0; n < mesh.size(); ++n)
        for (const int s : {side::inner, side::behind}) owners[edge(mesh.cells[n], s)] = n;
    for (int n = 0; n < mesh.size(); ++n)
        for (const int s : {side::outer, side::ahead})
            if (const auto other = owners.find(edge(mesh.cells[n], s)); other != owners.end()) {
                mesh.cells[n].neighbours[s] = other->second;
                mesh.cells[other->second].neighbours[side::opposite(s)] = n;
            }
}

std::vector<bool> joined_to(const Mesh& mesh, int seed) {
    std::vector<bool> reached(mesh.cells.size(), false);
    reached[seed] = true;
    for (std::vector<int> front{seed}; !front.empty();) {
        const Cell& cell = mesh.cells[front.back()];
        front.pop_back();
        for (const int other : cell.neighbours)
            if (other >= 0 && !reached[other]) {
                reached[other] = true;
                front.push_back(other);
            }
    }
    return reached;
}

void set_fields(const Equilibrium& equilibrium, const Levels& levels, Mesh& mesh) {
    for (Cell& cell : mesh.cells) {
        const auto f = [&](double level) { return equilibrium.f(cell.is_closed ? level : 1); };
        for (int n = 0; n < 4; ++n) {
            Corner& corner = cell.corners[n];
            corner.toroidal_field = f(levels.values[cell.place[0] + (n == 1 || n == 2 ? 1 : 0)]) / corner.at.r;
            corner.field = std::hypot(corner.toroidal_field, length(equilibrium.psi(corner.at).gradient) / corner.at.r);
        }
        const Point gradient = equilibrium.psi(cell.centre).gradient;
        cell.poloidal_field = (-1 / std::hypot(f(cell.level), length(gradient))) * turned(gradient);
    }
}

void find_midplane(const Equilibrium& equilibrium, Mesh& mesh) {
    const auto radius = [&](double level) {
        return along_midplane(equilibrium, [&](Point point) { return equilibrium.level(point).value > level; }).r;
    };
    const Point axis = equilibrium.axis();
    for (int n = 0; n < mesh.size(); ++n) {
        const Cell& cell = mesh.cells[n];
        const bool crosses = cell.middle(side::behind).z <= axis.z && cell.middle(side::ahead).z > axis.z;
        if (crosses && cell.centre.r > axis.r) mesh.midplane.push_back({n, radius(cell.level) - radius(1)});
    }
}

}  // namespace

std::vector<config::Key> tokamak_keys() {
    using config::Type;
    return {
        {.path = "mesh.core",
         .help = "The normalised flux of the innermost surface, in private flux regions too.",
         .fallback = "0.9",
         .range = {.least = 0.01, .most = 0.999},
         .fixed = true},
        {.path = "mesh.outer",
         .help = "That of the outermost. Default: the wall's on the outer midplane, kept between 1.05 and 1.3.",
         .range = config::positive,
         .fixed = true},
        {.path = "mesh.packing",
         .help =
             "The width in normalised flux of the finest cells, around the separatrix. A large one gives even steps.",
         .fallback = "0.05",
         .range = config::positive,
         .fixed = true},
        {.path = "mesh.skew",
         .help = "Tilts the lines across the surfaces between the cuts, to show how a result depends on the mesh.",
         .fallback = "0",
         .range = {.least = -0.5, .most = 0.5},
         .fixed = true},
        {.path = "mesh.wedges",
         .type = Type::integer,
         .help = "The planes span the torus divided by this. Powers, rates and integrals are those of the whole torus.",
         .fallback = "1",
         .range = {1, 1000},
         .fixed = true},
    };
}

Mesh make_tokamak_mesh(config::Case& settings, CellCounts counts) {
    const Equilibrium equilibrium = tokamak::read_equilibrium(settings.table("equilibrium"));
    const auto keys = settings.table("mesh");
    if (counts[0] < 4 || counts[1] < 16)
        keys.refuse("cells", "needs at least 4 cells across the surfaces, and 16 along them");
    const Point at_wall = along_midplane(equilibrium, [&](Point point) { return !equilibrium.wall().contains(point); });
    const double core = keys.number("core");
    const double outer = keys.number_or("outer", std::clamp(equilibrium.level(at_wall).value, 1.05, 1.3));
    if (outer <= core) keys.refuse("outer", "must lie above mesh.core");
    if (outer == 1) keys.refuse("outer", "must not be the last closed surface itself");

    Mesh mesh;
    mesh.is_torus = true;
    mesh.planes = counts[2];
    mesh.wedges = static_cast<int>(keys.integer("wedges"));
    mesh.plane_step = 2 * std::numbers::pi / (mesh.wedges * mesh.planes);
    mesh.wall = equilibrium.wall();
    const Levels levels(equilibrium, core, outer, keys.number("packing"), counts[0]);
    auto columns = trace_columns(equilibrium, levels, counts[1]);
    if (const double skew = keys.number("skew"); skew != 0)
        for (Column& column : columns) skew_column(equilibrium, levels, skew, column);
    add_cells(equilibrium, levels, columns, mesh);
    join_cells(mesh);
    mesh.keep(joined_to(mesh, mesh.nearest_cell(equilibrium.surface(core, 1).front())));

    bool has_core = false;
    for (Cell& cell : mesh.cells) {
        if (!(cell.area() > 0))
            keys.refuse(
                "cells",
                fmt::format("gives a folded cell at R = {:.4f} m, Z = {:.4f} m; take more cells along the surfaces",
                            cell.centre.r, cell.centre.z));
        if (cell.is_closed && cell.place[0] == 0) {
            cell.neighbours[side::inner] = beyond::core;
            has_core = true;
        }
    }
    if (!has_core)
        keys.refuse("core", "gives a surface that does not close inside the wall; take a lower one, or more cells");
    set_fields(equilibrium, levels, mesh);
    find_midplane(equilibrium, mesh);
    return mesh;
}

}  // namespace flumen::edge
