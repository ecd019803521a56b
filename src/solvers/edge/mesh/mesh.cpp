#include "solvers/edge/mesh/mesh.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <queue>

namespace flumen::edge {
namespace {

std::vector<int> partition_in_teams(const Mesh& mesh, int ranks) {
    const auto cells = [&](int surface) { return mesh.surface_starts[surface + 1] - mesh.surface_starts[surface]; };
    std::vector<int> teams(mesh.surfaces(), 1);
    std::priority_queue<std::pair<double, int>> by_piece;
    const auto offer = [&](int surface) {
        if (cells(surface) / (teams[surface] + 1) >= Mesh::least_piece)
            by_piece.emplace(static_cast<double>(cells(surface)) / teams[surface], surface);
    };
    for (int surface = 0; surface < mesh.surfaces(); ++surface) offer(surface);
    for (int left = ranks - mesh.surfaces(); left > 0 && !by_piece.empty(); --left) {
        const int surface = by_piece.top().second;
        by_piece.pop();
        ++teams[surface];
        offer(surface);
    }
    std::vector<int> starts;
    for (int surface = 0; surface < mesh.surfaces(); ++surface)
        for (std::int64_t member = 0; member < teams[surface]; ++member)
            starts.push_back(mesh.surface_starts[surface] + static_cast<int>(member * cells(surface) / teams[surface]));
    starts.resize(ranks + 1, mesh.size());
    return starts;
}

}  // namespace

double Mesh::volume(const Cell& cell) const {
    double sum = 0;  // Pappus's theorem, on two triangles
    for (const int n : {1, 2}) {
        const Point a = cell.corners[0].at;
        const Point b = cell.corners[n].at;
        const Point c = cell.corners[n + 1].at;
        sum += cross(b - a, c - a) / 2 * depth((1.0 / 3) * (a + b + c));
    }
    return sum;
}

Point Mesh::offset(const Cell& cell, int side) const {
    const Point to_side = cell.middle(side) - cell.mean();
    if (cell.neighbours[side] < 0) return 2 * to_side;
    const Cell& other = cells[cell.neighbours[side]];
    return to_side + other.mean() - other.middle(side::opposite(side));
}

int Mesh::cell_at(Point point) const {
    const auto found = std::ranges::find_if(cells, [&](const Cell& cell) {
        return std::ranges::all_of(std::array{0, 1, 2, 3}, [&](int n) {
            const Point edge = cell.corners[(n + 1) % 4].at - cell.corners[n].at;
            return cross(edge, point - cell.corners[n].at) >= -1e-12 * cell.area();
        });
    });
    return found == cells.end() ? -1 : static_cast<int>(found - cells.begin());
}

int Mesh::nearest_cell(Point point) const {
    const auto distance = [&](const Cell& cell) { return length(cell.centre - point); };
    return static_cast<int>(std::ranges::min_element(cells, {}, distance) - cells.begin());
}

void Mesh::keep(const std::vector<bool>& kept) {
    std::vector<int> by_level(cells.size());
    std::iota(by_level.begin(), by_level.end(), 0);
    std::ranges::stable_sort(by_level, {}, [&](int n) { return cells[n].place[0]; });
    const auto next = [&](int n, int side) {
        const int other = cells[n].neighbours[side];
        return other >= 0 && kept[other] ? other : -1;
    };

    std::vector<int> numbers(cells.size(), beyond::wall);
    std::vector<Cell> sorted;
    surface_starts.clear();
    for (const int seed : by_level) {
        if (!kept[seed] || numbers[seed] >= 0) continue;
        int first = seed;
        while (next(first, side::behind) >= 0 && next(first, side::behind) != seed) first = next(first, side::behind);
        surface_starts.push_back(static_cast<int>(sorted.size()));
        for (int n = first; n >= 0 && numbers[n] < 0; n = next(n, side::ahead)) {
            numbers[n] = static_cast<int>(sorted.size());
            sorted.emplace_back(cells[n]).is_closed = next(first, side::behind) >= 0;
        }
    }
    for (Cell& cell : sorted)
        for (int& neighbour : cell.neighbours)
            if (neighbour >= 0) neighbour = numbers[neighbour];
    cells = std::move(sorted);
    surface_starts.push_back(size());
}

std::vector<int> Mesh::partition(int ranks) const {
    if (ranks > surfaces()) return partition_in_teams(*this, ranks);
    std::vector<int> starts{0};
    for (int surface = 0, left = ranks; left > 0; --left) {
        const double fair_end = starts.back() + static_cast<double>(size() - starts.back()) / left;
        surface = std::min(surface + 1, surfaces());
        while (surface < surfaces() && surface_starts[surface] + surface_starts[surface + 1] < 2 * fair_end) ++surface;
        starts.push_back(surface_starts[surface]);
    }
    return starts;
}

}  // namespace flumen::edge
