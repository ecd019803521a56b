#include "solvers/edge/mesh/grid.hpp"

#include <algorithm>
#include <set>

#include "solvers/edge/mesh/wall.hpp"

namespace flumen::edge {
namespace {

using Along = DiffusionWeights::Along;
using linalg::Weighted;

linalg::PlaneLayout lay_out(const Mesh& mesh, int reach, const comm::Communicator& ranks) {
    const auto starts = mesh.partition(ranks.size());
    const int first = starts[ranks.rank()];
    const int last = starts[ranks.rank() + 1];
    std::set<int> nodes;
    for (int n = first; n < last; ++n)
        for (const Corner& corner : mesh.cells[n].corners) nodes.insert(corner.node);
    std::set<int> ghosts;
    for (int n = 0; n < mesh.size(); ++n)
        if (std::ranges::any_of(mesh.cells[n].corners,
                                [&](const Corner& corner) { return nodes.contains(corner.node); }))
            ghosts.insert(n);
    for (int ring = 1; ring < reach; ++ring)
        for (const int n : std::vector(ghosts.lower_bound(0), ghosts.end()))
            ghosts.insert(mesh.cells[n].neighbours.begin(), mesh.cells[n].neighbours.end());
    std::erase_if(ghosts, [&](int n) { return n < 0 || (n >= first && n < last); });
    return {ranks, mesh.planes, starts, {ghosts.begin(), ghosts.end()}};
}

io::Box own_box(const linalg::PlaneLayout& layout, std::size_t width) {
    return io::Box::rows(layout.total_rows(), layout.first(), layout.rows(), width);
}

double mean_of(const Cell& cell, double Corner::* value) {
    return (cell.corners[0].*value + cell.corners[1].*value + cell.corners[2].*value + cell.corners[3].*value) / 4;
}

}  // namespace

Grid::Grid(const Mesh& mesh, const FaceRules& rules, const comm::Communicator& ranks)
    : mesh_(mesh), layout_(lay_out(mesh, rules.reach, ranks)) {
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

void Grid::save(io::CheckpointWriter& checkpoint, const std::string& name, const std::string& unit, std::size_t width,
                const std::vector<double>& values) const {
    checkpoint.write(name, unit, own_box(layout_, width), values.data());
}

std::vector<double> Grid::load(const io::CheckpointReader& checkpoint, const std::string& name,
                               std::size_t width) const {
    std::vector<double> values(width * layout_.rows());
    if (!values.empty()) checkpoint.read(name, own_box(layout_, width), values.data());
    return values;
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
    const Point area = -mesh_.depth(own.middle(s)) * turned(to.at - from.at);
    face.area = {area.r, area.z};
    face.parallel_area = sign * parallel_area(mesh_, own, s);
    face.circulation = (circulation_at(mesh_, from) + circulation_at(mesh_, to)) / 2;
    face.curvature = circulation_at(mesh_, to) - circulation_at(mesh_, from) +
                     cross(mesh_.slab_curvature, to.at - from.at) * mesh_.plane_step;
    for (int n = 0; n < 2; ++n) {
        const int toward = n == 0 ? s : side::opposite(s);
        const Cell& beside = cell(face.cells[n]);
        face.far[n] = metrics_[face.cells[n]].neighbours[side::opposite(toward)];
        face.farthest[n] = metrics_[face.far[n]].neighbours[side::opposite(toward)];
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
    for (int n = 0; n < 2; ++n)
        face.is_whole[n] =
            face.farthest[n] != face.far[n] && face.far[n] != face.cells[n] && face.far[1 - n] != face.cells[1 - n] ? 1
                                                                                                                    : 0;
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
                boundary.reflection = rules.reflects ? wall.recycling * wall.reflection : 0;
                boundary.reflected_energy = wall.reflected_energy;
                boundary.segments = wall.segments;
                boundary.exposed_area = patch.exposed_area;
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
    // Atoms that stick do so where there is no pump too.
    const auto pumping = [](const Boundary& boundary) { return boundary.pump_area + 1e-15 * boundary.exposed_area; };
    std::map<int, double> pump_areas;
    for (std::size_t n = 0; n < boundaries.size(); ++n) pump_areas[boundary_sides_[n][0]] += pumping(boundaries[n]);
    for (std::size_t n = 0; n < boundaries.size(); ++n)
        if (pumping(boundaries[n]) > 0)
            boundaries[n].pump_share = pumping(boundaries[n]) / pump_areas[boundary_sides_[n][0]];
    make_flow_weights(faces);

    faces_.upload(faces);
    boundaries_.upload(boundaries);
    edge_cells_.upload(edge_cells);
    view_.faces = faces_.data();
    view_.boundaries = boundaries_.data();
    view_.boundary_faces = boundaries_.count();
    view_.edge_cell = edge_cells_.data();
    view_.edge_cells = edge_cells_.count();
}

void Grid::make_flow_weights(const std::vector<Face>& faces) {
    std::vector<FlowWeights> all(layout_.rows());
    for (int row = 0; FlowWeights& weights : all) {
        const Cell& own = cell(row);
        const CellMetric& metric = metrics_[row++];
        weights.area = own.area();
        weights.field[2] = metric.toroidal_area / weights.area;
        for (int s = 0; s < side::count; ++s) {
            const Point arm = metric.outward[s] / metric.volume * (own.middle(s) - own.mean());
            weights.sides[s] = {arm.r, arm.z};
            for (int axis = 0; axis < 2; ++axis) {
                weights.field[axis] += weights.sides[s][axis] * faces[metric.faces[s]].parallel_area;
                weights.curvature[axis] += weights.sides[s][axis] * faces[metric.faces[s]].curvature;
            }
        }
    }
    flow_weights_.upload(all);
    view_.flow_weights = flow_weights_.data();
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

linalg::SideWeights Grid::side_weights(int row, linalg::StencilKind kind) const {
    const Along along = kind == linalg::StencilKind::diffusion ? Along::all_directions : Along::all_but_the_field;
    const CellMetric& metric = metrics_[row];
    const DiffusionWeights own(mesh_, cell(row), along);
    linalg::SideWeights weights{.between_planes = metric.volume * metric.inverse_depth * metric.inverse_depth / 2};
    for (int s = 0; s < side::count; ++s) {
        const int other = metric.neighbours[s];
        auto& weight = weights.sides[s] = {other, {other, other}};
        if (cell(row).neighbours[s] < 0) continue;
        if (kind == linalg::StencilKind::smoothing) {
            weight.own = (metric.volume + metrics_[other].volume) / 2;
            continue;
        }
        const DiffusionWeights next(mesh_, cell(other), along);
        weight.own = own.across[s];
        weight.other = next.across[side::opposite(s)];
        for (int m = 0; m < 2; ++m) {
            const int aside = (s < 2 ? 2 : 0) + m;
            weight.own += own.mixed(s, aside);
            weight.beside[m] = metrics_[other].neighbours[aside];
            weight.skew[m] = next.mixed(side::opposite(s), aside);
        }
    }
    return weights;
}

linalg::Stencil Grid::stencil(linalg::StencilKind kind) const {
    using Kind = linalg::StencilKind;
    const auto weights_of = [](const Link& link) {
        const double root = std::sqrt(link.volume);
        return linalg::LinkWeights::Link{link.other, root * link.rising, root * link.falling};
    };
    linalg::Stencil stencil{kind, {}};
    for (int row = 0; row < layout_.rows(); ++row) {
        stencil.places.push_back(cell(row).place);
        if (kind != Kind::links) stencil.sides.push_back(side_weights(row, kind));
        if (kind == Kind::links || kind == Kind::sides_and_links)
            stencil.links.push_back({weights_of(metrics_[row].link), weights_of(metrics_[row].link_before)});
    }
    return stencil;
}

}  // namespace flumen::edge
