#include "solvers/edge/plasma/wall_potential.hpp"

#include <algorithm>
#include <set>

#include "linalg/planes/for_each_plane.hpp"
#include "solvers/edge/mesh/wall.hpp"

namespace flumen::edge {
namespace {

constexpr int samples_a_side = 3;

struct BoundarySide {
    int cell;
    std::array<int, 2> nodes;  // as a Face has them
    double rise;
};

std::vector<BoundarySide> boundary_of(const Mesh& mesh) {
    std::vector<BoundarySide> sides;
    for (int n = 0; n < mesh.size(); ++n)
        for (int s = 0; s < side::count; ++s) {
            const Cell& cell = mesh.cells[n];
            if (cell.neighbours[s] >= 0 || cell.neighbours[s] == beyond::nothing) continue;
            const Corner& from = cell.end(s, side::outward(s) > 0 ? 0 : 1);
            const Corner& to = cell.end(s, side::outward(s) > 0 ? 1 : 0);
            const double circulation = (circulation_at(mesh, from) + circulation_at(mesh, to)) / 2;
            const bool is_open = is_sheath(mesh, cell, s) && circulation != 0;
            sides.push_back(
                {n, {from.node, to.node}, is_open ? std::abs(parallel_area(mesh, cell, s)) / circulation : 0});
        }
    return sides;
}

/// For each node of the boundary, the number of its patch.
std::map<int, int> find_patches(const std::vector<BoundarySide>& sides) {
    std::map<int, std::vector<int>> joined;
    for (const BoundarySide& side : sides)
        for (int end = 0; end < 2; ++end) joined[side.nodes[end]].push_back(side.nodes[side.rise == 0 ? 1 - end : end]);
    std::map<int, int> patches;
    for (int count = 0; const auto& seed : joined) {
        if (patches.contains(seed.first)) continue;
        for (std::vector<int> front{seed.first}; !front.empty();) {
            const int node = front.back();
            front.pop_back();
            if (patches.try_emplace(node, count).second) std::ranges::copy(joined.at(node), std::back_inserter(front));
        }
        ++count;
    }
    return patches;
}

}  // namespace

WallPotential::WallPotential(const Grid& grid) : grid_(grid) {
    const auto boundary = boundary_of(grid.mesh());
    const auto patches = find_patches(boundary);
    std::map<int, std::set<int>> rings;
    for (const Cell& cell : grid.mesh().cells)
        for (const Corner& corner : cell.corners)
            if (patches.contains(corner.node)) rings[corner.node].insert(cell.place[0]);
    // A node beside only one ring has the value of that ring's middle, so a stair takes that of its inner corner.
    const auto weight = [&](int node) { return rings.at(node).size() > 1 ? 1 : 0.01; };
    std::vector<double> totals(patches.size(), 0.0);
    for (const BoundarySide& side : boundary)
        for (const int node : side.nodes) totals[patches.at(node)] += weight(node);
    for (const auto& [cell, nodes, rise] : boundary) {
        const std::array ends{patches.at(nodes[0]), patches.at(nodes[1])};
        sides_.push_back({ends, {weight(nodes[0]) / totals[ends[0]], weight(nodes[1]) / totals[ends[1]]}, rise});
        first_side_ += cell < grid.layout().first() ? 1 : 0;
    }
    std::vector<Vec<int, 2>> own;
    for (const auto [node, number] : grid.node_numbers())
        if (patches.contains(node)) own.push_back({number, patches.at(node)});
    nodes_.upload(own);
    samples_.resize(static_cast<std::size_t>(samples_a_side) * grid.view().boundary_faces);
    potentials_.resize(std::ranges::count_if(totals, [](double total) { return total > 0; }));
}

// The mean of the highest allowed potential below the plasma's, and of the lowest above it (McShane 1934). It is the
// plasma's own where that is allowed.
std::vector<double> WallPotential::limit(const std::vector<double>& samples) const {
    std::vector<double> below(potentials_.size(), 0.0);
    for (std::size_t n = 0; n < sides_.size(); ++n)
        for (int end = 0; end < 2; ++end)
            below[sides_[n].patches[end]] += sides_[n].weights[end] * samples[samples_a_side * n + end];
    std::vector<double> above = below;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (std::size_t pass = 0; pass < 2 * sides_.size(); ++pass) {
            const std::size_t n = std::min(pass, 2 * sides_.size() - 1 - pass);  // there and back
            const double most = std::abs(sides_[n].rise) * samples[samples_a_side * n + 2];
            const int low = sides_[n].patches[sides_[n].rise > 0 ? 0 : 1];
            const int high = sides_[n].patches[sides_[n].rise > 0 ? 1 : 0];
            if (!(below[high] > below[low] + most || above[low] < above[high] - most)) continue;
            below[high] = std::min(below[high], below[low] + most);
            above[low] = std::max(above[low], above[high] - most);
            has_changed = true;
        }
    }
    std::ranges::transform(below, above, below.begin(), [](double a, double b) { return (a + b) / 2; });
    return below;
}

void WallPotential::impose(const Stage& stage) {
    if (sides_.empty()) return;
    double* own = samples_.data();
    linalg::for_each_plane(
        "wall.sample", stage.grid.boundary_faces, samples_a_side, [=] FLUMEN_DEVICE(int n, int which) {
            const GridView& grid = stage.grid;
            const Face& face = grid.faces[grid.inner_faces + n];
            double sum = 0;
            for (int k = 0; k < grid.planes; ++k) {
                const int cell = grid.at(face.cells[0], k);
                sum += which < 2
                           ? stage.node_potential(grid.at(face.nodes[which], k))
                           : stage.star[field::ion_temperature](cell) + stage.star[field::electron_temperature](cell);
            }
            own[samples_a_side * n + which] =
                which < 2 ? sum / grid.planes : stage.physics.sound_speed(sum / grid.planes, 0);
        });
    std::vector<double> samples(samples_a_side * sides_.size(), -exec::infinity);
    exec::download(samples.data() + samples_a_side * first_side_, own, samples_.size() * sizeof(double));
    grid_.ranks().max_each(samples);
    potentials_.upload(limit(samples));
    impose_again(stage);
}

void WallPotential::impose_again(const Stage& stage) const {
    const Vec<int, 2>* nodes = nodes_.data();
    const double* potentials = potentials_.data();
    linalg::for_each_plane("wall.impose", nodes_.count(), stage.grid.planes, [=] FLUMEN_DEVICE(int n, int k) {
        stage.node_potential(stage.grid.at(nodes[n][0], k)) = potentials[nodes[n][1]];
    });
}

}  // namespace flumen::edge
