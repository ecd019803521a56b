// A coarse cell stands at the centroid of its points. Its links to neighbours and to the boundary are the sums of
// its children's, each weakened by as much as it is longer, so the boundary stays in its place on every level.
#include "solvers/gk/fields/multigrid_levels.hpp"

#include <algorithm>
#include <bit>

namespace flumen::gk {
namespace {

/// In cells of the first level.
struct Shape {
    Vec<double, 2> centre{};
    double points = 0;
    Real4 open_faces{};
    Real4 leaks{};  // the sum over those faces of one over the distance to the boundary
};

struct LevelOf {
    const Hierarchy& plane;
    int level;

    int size() const { return plane.starts[level + 1] - plane.starts[level]; }
    const Int4& neighbours(int cell) const { return plane.neighbours[plane.starts[level] + cell]; }
    int parent(int cell) const { return plane.parents[plane.starts[level] + cell]; }
    Int2 site(int cell) const { return plane.sites[plane.starts[level] + cell]; }
};

int direction_of(int s) { return s % 2 == 0 ? -1 : 1; }

std::vector<Shape> first_shapes(const LevelOf& level) {
    std::vector<Shape> shapes(level.size());
    for (int cell = 0; cell < level.size(); ++cell) {
        Shape& shape = shapes[cell] = {.centre = {1.0 * level.site(cell)[0], 1.0 * level.site(cell)[1]}, .points = 1};
        for (int s = 0; s < side::count; ++s)
            shape.open_faces[s] = shape.leaks[s] = level.neighbours(cell)[s] < 0 ? 1 : 0;
    }
    return shapes;
}

/// Returns the parents' shapes.
std::vector<Shape> join(const Lattice& lattice, const LevelOf& level, const std::vector<Shape>& fine, Real4* shares) {
    std::vector<Shape> coarse(LevelOf{level.plane, level.level + 1}.size());
    for (int cell = 0; cell < level.size(); ++cell) {
        Shape& parent = coarse[level.parent(cell)];
        parent.points += fine[cell].points;
        for (int n = 0; n < 2; ++n)
            parent.centre[n] += (fine[cell].centre[n] - parent.centre[n]) * fine[cell].points / parent.points;
    }
    for (int cell = 0; cell < level.size(); ++cell)
        for (int s = 0; s < side::count; ++s) {
            const auto distance = [&](const Shape& from, const Shape& to) {
                const double ahead = direction_of(s) * (to.centre[s / 2] - from.centre[s / 2]);
                return ahead > 0 ? ahead : ahead + lattice.cells[s / 2];
            };
            Shape& parent = coarse[level.parent(cell)];
            const int other = level.neighbours(cell)[s];
            if (other >= 0 && level.parent(other) != level.parent(cell))
                shares[2 * cell][s] = distance(fine[cell], fine[other]) / distance(parent, coarse[level.parent(other)]);
            if (fine[cell].leaks[s] == 0) continue;
            const double reach = fine[cell].open_faces[s] / fine[cell].leaks[s];
            const double farther = direction_of(s) * (fine[cell].centre[s / 2] - parent.centre[s / 2]);
            shares[2 * cell + 1][s] = reach / (reach + std::max(0.0, farther));
            parent.open_faces[s] += fine[cell].open_faces[s];
            parent.leaks[s] += fine[cell].leaks[s] * shares[2 * cell + 1][s];
        }
    return coarse;
}

/// Red and black, and more colours only where a period is odd.
void add_colours(const LevelOf& level, std::vector<int>& colours) {
    const std::size_t first = colours.size();
    colours.resize(first + level.size(), -1);
    for (const int parity : {0, 1})
        for (int cell = 0; cell < level.size(); ++cell) {
            if ((level.site(cell)[0] + level.site(cell)[1]) % 2 != parity) continue;
            unsigned taken = parity;
            for (const int other : level.neighbours(cell).items)
                if (other >= 0 && colours[first + other] >= 0) taken |= 1U << colours[first + other];
            colours[first + cell] = std::countr_one(taken);
        }
}

}  // namespace

std::vector<LevelTables> level_tables(const Lattice& lattice, const std::vector<const Hierarchy*>& planes) {
    std::vector<LevelTables> tables(Hierarchy::levels(lattice));
    for (const Hierarchy* plane : planes) {
        auto shapes = first_shapes({*plane, 0});
        for (int n = 0; n < std::ssize(tables); ++n) {
            const LevelOf level{*plane, n};
            LevelTables& own = tables[n];
            const int first = static_cast<int>(own.neighbours.size());
            for (int cell = 0; cell < level.size(); ++cell) {
                Int4& around = own.neighbours.emplace_back();
                int& open = own.open_sides.emplace_back(0);
                for (int s = 0; s < side::count; ++s) {
                    const int other = level.neighbours(cell)[s];
                    around[s] = first + (other < 0 ? cell : other);
                    open |= other < 0 ? 1 << s : 0;
                }
            }
            add_colours(level, own.colours);
            if (n + 1 == std::ssize(tables)) break;

            own.shares.resize(2 * own.neighbours.size());
            shapes = join(lattice, level, shapes, own.shares.data() + 2 * first);
            auto& children = tables[n + 1].children;
            const int first_parent = static_cast<int>(children.size());
            children.resize(children.size() + shapes.size(), {-1, -1, -1, -1});
            for (int cell = 0; cell < level.size(); ++cell)
                *std::ranges::find(children[own.parents.emplace_back(first_parent + level.parent(cell))].items, -1) =
                    first + cell;
        }
    }
    return tables;
}

}  // namespace flumen::gk
