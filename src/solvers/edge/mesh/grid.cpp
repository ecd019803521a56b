#include "solvers/edge/mesh/grid.hpp"

#include <algorithm>
#include <set>

#include "solvers/edge/mesh/wall.hpp"

namespace flumen::edge {
namespace {

using Along = DiffusionWeights::Along;
using linalg::Weighted;

linalg::PlaneLayout lay_out(const Mesh& mesh, const comm::Communicator& ranks) {
    const auto starts = mesh.partition(ranks.size());
    const int first = starts[ranks.rank()];
    const int last = starts[ranks.rank() + 1];
    std::set<int> nodes;
    for (int n = first; n < last; ++n)
        for (const Corner& corner : mesh.cells[n].corners) nodes.insert(corner.node);
    std::set<int> ghosts;
    for (int n = 0; n < mesh.size(); ++n) {
        if (std::ranges::none_of(mesh.cells[n].corners,
                                 [&](const Corner& corner) { return nodes.contains(corner.node); }))
            continue;
        ghosts.insert(n);
        ghosts.insert(mesh.cells[n].neighbours.begin(), mesh.cells[n].neighbours.end());
    }
    std::erase_if(ghosts, [&](int n) { return n < 0 || (n >= first && n < last); });
    return {ranks, mesh.planes, starts, {ghosts.begin(), ghosts.end()}};
}

double mean_of(const Cell& cell, double Corner::* value) {
    return (cell.corners[0].*value + cell.corners[1].*value + cell.corners[2].*value + cell.corners[3].*value) / 4;
}

std::vector<Weighted> difference(linalg::Reach from, linalg::Reach to) { return {{to, 1}, {from, -1}}; }

}  // namespace

Grid::Grid(const Mesh& mesh, const FaceRules& rules, const comm::Communicator& ranks)
    : mesh_(mesh), layout_(lay_out(mesh, ranks)) {
    for (int row = layout_.rows(); row < layout_.rows_with_ghosts(); ++row) ghost_rows_[layout_.global_row(row)] = row;
    for (int row = 0; row < layout_.rows_with_ghosts(); ++row) metrics_.push_back(measure(row));
    has_sheath_ = mesh.sheath_length > 0;
    for (const Cell& cell : mesh.cells)
        for (int s = 0; s < side::count; ++s) has_sheath_ = has_sheath_ || is_sheath(mesh, cell, s);
    make_faces(rules);
    make_nodes();
    device_metrics_.upload(metrics_);
    view_.metric = device_metrics_.data();
    view_.planes = mesh.planes;
    view_.cells = layout_.rows();
    view_.cells_with_ghosts = layout_.rows_with_ghosts();
    view_.first_plane = mesh.first_plane;
    view_.plane_step = mesh.plane_step;
    view_.sheath_length = mesh.sheath_length;
}

int Grid::row_of(int cell, int otherwise) const {
    if (own_row(cell) >= 0) return own_row(cell);
    const auto ghost = ghost_rows_.find(cell);
    return ghost == ghost_rows_.end() ? otherwise : ghost->second;
}

Link Grid::link_of(const Cell& cell, int row) const {
    const int next = mesh_.field_side < 0 ? layout_.global_row(row) : cell.neighbours[mesh_.field_side];
    if (next < 0) return {row};
    const Cell& other = mesh_.cells[next];
    const double volume = (mesh_.volume(cell) + mesh_.volume(other)) / 2;
    const auto toroidal_area = [](const Cell& of) {
        return of.area() * mean_of(of, &Corner::toroidal_field) / mean_of(of, &Corner::field);
    };
    const double in_plane = mesh_.field_side < 0 ? 0 : parallel_area(mesh_, cell, mesh_.field_side) / volume;
    const double between_planes = mesh_.planes == 1 ? 0 : (toroidal_area(cell) + toroidal_area(other)) / (2 * volume);
    return {row_of(next, row), (in_plane + between_planes) / 2, (in_plane - between_planes) / 2, volume};
}

CellMetric Grid::measure(int row) const {
    const Cell& own = cell(row);
    CellMetric metric;
    metric.volume = mesh_.volume(own);
    metric.field = mean_of(own, &Corner::field);
    metric.toroidal_area = own.area() * mean_of(own, &Corner::toroidal_field) / metric.field;
    metric.inverse_depth = 1 / mesh_.depth(own.centre);
    metric.centre = own.centre;
    metric.level = own.level;
    metric.inside = own.inside();
    const DiffusionWeights weights(mesh_, own, Along::all_but_the_field);
    for (int s = 0; s < side::count; ++s) {
        metric.field_divergence += side::outward(s) * parallel_area(mesh_, own, s);
        metric.finest_scale += 4 * weights.across[s] / metric.volume;
        metric.neighbours[s] = row_of(own.neighbours[s], row);
        metric.inverse_distances[s] = 1 / length(mesh_.offset(own, s));
    }
    metric.link = link_of(own, row);
    const int before = mesh_.field_side < 0 ? row : row_of(own.neighbours[side::opposite(mesh_.field_side)], -1);
    if (before >= 0) metric.link_before = link_of(cell(before), before);
    metric.link_before.other = before >= 0 ? before : row;
    return metric;
}

Face Grid::make_face(int row, int s, const FaceRules& rules) {
    const Cell& own = cell(row);
    const double sign = side::outward(s);
    const Corner& from = own.end(s, sign > 0 ? 0 : 1);
    const Corner& to = own.end(s, sign > 0 ? 1 : 0);
    const auto number = [&](const Corner& corner) {
        return node_numbers_.try_emplace(corner.node, node_numbers_.size()).first->second;
    };
    Face face;
    face.cells = {row, metrics_[row].neighbours[s]};
    face.nodes = {number(from), number(to)};
    face.parallel_area = sign * parallel_area(mesh_, own, s);
    face.circulation = (circulation_at(mesh_, from) + circulation_at(mesh_, to)) / 2;
    face.curvature = circulation_at(mesh_, to) - circulation_at(mesh_, from) +
                     cross(mesh_.slab_curvature, to.at - from.at) * mesh_.plane_step;
    for (int n = 0; n < 2; ++n) {
        const int toward = n == 0 ? s : side::opposite(s);
        const Cell& beside = cell(face.cells[n]);
        face.far[n] = metrics_[face.cells[n]].neighbours[side::opposite(toward)];
        face.extends[n] = is_sheath(mesh_, beside, side::opposite(toward)) ? 1 : 0;
        const DiffusionWeights weights(mesh_, beside, Along::all_but_the_field);
        const bool is_inner = own.neighbours[s] >= 0;
        face.gradient[n].across = is_inner ? weights.across[toward] : 0;
        for (int m = 0; m < 2; ++m) {
            const int other = (s < 2 ? 2 : 0) + m;
            face.gradient[n].beside[m] = metrics_[face.cells[n]].neighbours[other];
            face.gradient[n].weights[m] = is_inner ? (1 - 2 * n) * weights.mixed(toward, other) : 0;
        }
    }
    const Cell& other = cell(face.cells[1]);
    face.transport = rules.transport(own.middle(s), (own.level + other.level) / 2, (own.inside() + other.inside()) / 2);
    face.transport.pinch *= s < 2 ? sign * side_area(mesh_, own, s) : 0;
    return face;
}

void Grid::make_faces(const FaceRules& rules) {
    const int own_rows = layout_.rows();
    std::vector<Face> faces;
    for (int row = 0; row < layout_.rows_with_ghosts(); ++row)
        for (const int s : {side::outer, side::ahead}) {
            const int other = row_of(cell(row).neighbours[s], -1);
            if (other < 0 || (row >= own_rows && other >= own_rows)) continue;
            metrics_[row].faces[s] = metrics_[other].faces[side::opposite(s)] = static_cast<int>(faces.size());
            metrics_[row].outward[s] = 1;
            metrics_[other].outward[side::opposite(s)] = -1;
            faces.push_back(make_face(row, s, rules));
        }
    view_.inner_faces = static_cast<int>(faces.size());

    double core_area = 0;
    for (const Cell& any : mesh_.cells)
        for (int s = 0; s < side::count; ++s)
            core_area += any.neighbours[s] == beyond::core ? side_area(mesh_, any, s) : 0;
    std::vector<Boundary> boundaries;
    std::vector<int> edge_cells;
    for (int row = 0; row < own_rows; ++row)
        for (int s = 0; s < side::count; ++s) {
            const Cell& own = cell(row);
            if (own.neighbours[s] >= 0 || own.neighbours[s] == beyond::nothing) continue;
            Boundary boundary{own.neighbours[s], side_area(mesh_, own, s), length(own.middle(s) - own.mean())};
            if (boundary.kind == beyond::core) boundary.core_share = boundary.area / (core_area * mesh_.planes);
            if (boundary.kind == beyond::wall) {
                const WallPatch patch(mesh_, own, s);
                const auto wall = rules.wall(patch.at, own);
                boundary.recycling = wall.recycling;
                boundary.pump_area = (1 - wall.albedo) * patch.exposed_area;
            }
            metrics_[row].faces[s] = static_cast<int>(faces.size());
            metrics_[row].outward[s] = 1;
            faces.push_back(make_face(row, s, rules));
            boundaries.push_back(boundary);
            boundary_sides_.push_back({row, s});
            if (edge_cells.empty() || edge_cells.back() != row) edge_cells.push_back(row);
        }
    for (int row = 0; row < own_rows; ++row)
        for (int s = 0; s < side::count; ++s)
            if (cell(row).neighbours[s] == beyond::nothing) metrics_[row].faces[s] = static_cast<int>(faces.size());
    faces.emplace_back();

    faces_.upload(faces);
    boundaries_.upload(boundaries);
    edge_cells_.upload(edge_cells);
    view_.faces = faces_.data();
    view_.boundaries = boundaries_.data();
    view_.boundary_faces = boundaries_.count();
    view_.edge_cell = edge_cells_.data();
    view_.edge_cells = edge_cells_.count();
}

// A node's value is linear along each ring of cells, and then in the flux between the rings. So a potential that
// depends on the flux alone drives nothing across the surfaces.
void Grid::make_nodes() {
    std::vector<std::map<int, std::vector<Weighted>>> rings(node_numbers_.size());
    std::vector<bool> is_on_core(node_numbers_.size(), false);
    for (int global = 0; global < mesh_.size(); ++global) {
        const Cell& any = mesh_.cells[global];
        for (const Corner& corner : any.corners)
            if (const auto node = node_numbers_.find(corner.node); node != node_numbers_.end())
                rings[node->second][any.place[0]].push_back(
                    {{row_of(global, 0), 0}, 1 / length(any.middle(side::ahead) - any.middle(side::behind))});
        for (int s = 0; s < side::count; ++s)
            for (int end = 0; end < 2 && any.neighbours[s] == beyond::core; ++end)
                if (const auto node = node_numbers_.find(any.end(s, end).node); node != node_numbers_.end())
                    is_on_core[node->second] = true;
    }
    std::vector<int> starts{0};
    std::vector<Weighted> cells;
    for (std::size_t node = 0; node < rings.size(); ++node) {
        if (is_on_core[node]) rings[node].clear();
        const auto closeness = [&](const std::vector<Weighted>& ring) {
            return 1 / cell(ring.front().at.row).level_width;
        };
        double all_rings = 0;
        for (const auto& [place, ring] : rings[node]) all_rings += closeness(ring);
        for (const auto& [place, ring] : rings[node]) {
            double whole_ring = 0;
            for (const Weighted& member : ring) whole_ring += member.weight;
            for (const Weighted& member : ring)
                cells.push_back({member.at, member.weight / whole_ring * closeness(ring) / all_rings});
        }
        starts.push_back(static_cast<int>(cells.size()));
    }
    node_starts_.upload(starts);
    node_cells_.upload(cells);
    view_.nodes = static_cast<int>(rings.size());
    view_.node_starts = node_starts_.data();
    view_.node_cells = node_cells_.data();
}

linalg::PlanePattern Grid::new_pattern() const {
    std::vector<linalg::Place> places;
    places.reserve(layout_.rows());
    for (int row = 0; row < layout_.rows(); ++row) places.push_back(cell(row).place);
    return {std::move(places), mesh_.planes};
}

void Grid::add_diffusion(linalg::PlanePattern& pattern, Along along) const {
    for (int row = 0; row < layout_.rows_with_ghosts(); ++row) {
        const CellMetric& metric = metrics_[row];
        const DiffusionWeights weights(mesh_, cell(row), along);
        std::array<std::vector<Weighted>, side::count> steps;
        for (int s = 0; s < side::count; ++s) {
            steps[s] = difference({row, 0}, {metric.neighbours[s], 0});
            pattern.add_product(row, weights.across[s], steps[s], steps[s]);
        }
        for (const int a : {side::inner, side::outer})
            for (const int b : {side::behind, side::ahead})
                pattern.add_product(row, 2 * weights.mixed(a, b), steps[a], steps[b]);
        if (along != Along::all_directions) continue;
        for (const int shift : {-1, 1}) {
            const auto step = difference({row, 0}, {row, shift});
            pattern.add_product(row, metric.volume * metric.inverse_depth * metric.inverse_depth / 2, step, step);
        }
    }
}

void Grid::add_parallel_diffusion(linalg::PlanePattern& pattern) const {
    for (int row = 0; row < layout_.rows_with_ghosts(); ++row) {
        const Link& link = metrics_[row].link;
        const std::vector<Weighted> gradient{{{link.other, 1}, link.rising},
                                             {{row, 0}, -link.rising},
                                             {{link.other, 0}, link.falling},
                                             {{row, 1}, -link.falling}};
        pattern.add_product(layout_.rows_with_ghosts() + row, link.volume, gradient, gradient);
    }
}

void Grid::add_smoothing(linalg::PlanePattern& pattern) const {
    for (int row = 0; row < layout_.rows_with_ghosts(); ++row)
        for (int s = 0; s < side::count; ++s) {
            const auto step = difference({row, 0}, {metrics_[row].neighbours[s], 0});
            pattern.add_product(row, metrics_[row].volume / 2, step, step);
        }
}

}  // namespace flumen::edge
