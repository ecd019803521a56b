#include "solvers/xmhd/assembly/space.hpp"

#include <algorithm>
#include <numeric>

#include "comm/shares.hpp"

namespace flumen::xmhd {
namespace {

/// Greedy: the lowest colour that no patch at the same vertices has yet.
std::vector<int> colours_of(const Mesh& mesh, const std::vector<Patch>& patches) {
    std::vector<std::vector<int>> taken(mesh.vertices().size());
    std::vector<int> colours;
    for (const Patch& patch : patches) {
        const Triangle& corners = mesh.triangles()[patch.triangle];
        int colour = 0;
        while (std::ranges::any_of(corners, [&](int vertex) { return std::ranges::count(taken[vertex], colour) > 0; }))
            ++colour;
        for (const int vertex : corners) taken[vertex].push_back(colour);
        colours.push_back(colour);
    }
    return colours;
}

}  // namespace

Space::Space(const Mesh& mesh, const Toroidal& toroidal, const comm::Communicator& ranks)
    : mesh_(mesh),
      triangles_(bell_triangles(mesh)),
      toroidal_(toroidal),
      ranks_(ranks),
      held_(mesh, toroidal.kind == Toroidal::wedges ? ranks : comm::Communicator(MPI_COMM_SELF)) {
    const comm::Shares shares{mesh.triangle_count(), ranks.size()};
    std::vector<Patch> inside;
    std::vector<Patch> on_wall;
    for (int triangle = shares.first(ranks.rank()); triangle < shares.first(ranks.rank() + 1); ++triangle) {
        const auto add = [&](Region& region, std::vector<Patch>& patches, Patch patch) {
            for (int plane = 0; plane < toroidal.planes; ++plane)
                region.on_host.push_back(element(static_cast<int>(patches.size()), triangle, plane));
            patches.push_back(std::move(patch));
        };
        add(volume_, inside, volume_patch(mesh, triangle));
        for (int side = 0; side < 3; ++side)
            if (mesh.is_wall(triangle, side)) add(wall_, on_wall, wall_patch(mesh, triangle, side));
    }
    colour(volume_, colours_of(mesh, inside));
    colour(wall_, colours_of(mesh, on_wall));
    volume_.patches = {std::move(inside), mesh, triangles_, toroidal.torus};
    wall_.patches = {std::move(on_wall), mesh, triangles_, toroidal.torus};

    find_pairs();
    std::vector<bool> touched(columns_.size());
    link(volume_, touched);
    link(wall_, touched);
}

bool Space::has_triangle(int triangle) const {
    return comm::Shares{mesh_.triangle_count(), ranks_.size()}.owner(triangle) == ranks_.rank();
}

Element Space::element(int patch, int triangle, int plane) const {
    Element made{patch, plane, {}};
    for (int corner = 0; corner < 6; ++corner)
        made.nodes[corner] = node(mesh_.triangles()[triangle][corner % 3], plane + corner / 3);
    return made;
}

void Space::colour(Region& region, const std::vector<int>& triangle_colours) const {
    const auto colour_of = [&](const Element& element) {
        // With an odd number of planes, the last wedge touches the first, which is even too.
        const bool closes_odd_ring = toroidal_.planes % 2 == 1 && element.plane == toroidal_.planes - 1;
        return 3 * triangle_colours[element.patch] + (closes_odd_ring ? 2 : element.plane % 2);
    };
    auto& elements = region.on_host;
    std::ranges::stable_sort(elements, {}, colour_of);
    for (int n = 0; n < std::ssize(elements); ++n)
        if (n == 0 || colour_of(elements[n]) != colour_of(elements[n - 1])) region.colour_starts.push_back(n);
    region.colour_starts.push_back(static_cast<int>(elements.size()));
    region.elements.upload(elements);
}

void Space::find_pairs() {
    std::vector<std::vector<int>> neighbours(node_count());
    const int corners = 3 * toroidal_.sides;
    for (const Element& element : volume_.on_host)
        for (const int node : std::span(element.nodes, corners))
            neighbours[node].insert(neighbours[node].end(), element.nodes, element.nodes + corners);
    row_starts_ = {0};
    for (auto& row : neighbours) {
        std::ranges::sort(row);
        columns_.insert(columns_.end(), row.begin(), std::ranges::unique(row).begin());
        row_starts_.push_back(static_cast<int>(columns_.size()));
    }
}

void Space::link(Region& region, std::vector<bool>& touched) const {
    std::vector<int> pairs;
    for (const Element& element : region.on_host) {
        const std::span nodes(element.nodes, 3 * toroidal_.sides);
        for (const int row : nodes) {
            for (const int column : nodes) {
                const auto pair = std::find(columns_.begin() + row_starts_[row], columns_.end(), column);
                const auto number = static_cast<int>(pair - columns_.begin());
                pairs.push_back(2 * number + (touched[number] ? 0 : 1));
                touched[number] = true;
            }
        }
    }
    region.pairs.upload(pairs);
}

void Space::apply(AppliedField field) {
    applied_ = std::move(field);
    for (Region* region : {&volume_, &wall_}) tabulate_applied(*region);
}

void Space::tabulate_applied(Region& region) const {
    if (!applied_.at) return;
    const auto& patches = region.patches.on_host();
    std::vector<double> table(patches.size() * Applied::rows * row_size);
#pragma omp parallel for schedule(dynamic, 16)
    for (std::size_t n = 0; n < patches.size(); ++n) {
        std::array<double, Applied::rows> rows{};
        for (std::size_t point = 0; point < row_size; ++point) {
            if (point < patches[n].samples.size()) rows = applied_.at(patches[n].samples[point].at).rows();
            for (int row = 0; row < Applied::rows; ++row)
                table[(n * Applied::rows + row) * row_size + point] = rows[row];
        }
    }
    region.applied.upload(table);
}

Region Space::sampled_at(std::vector<Patch> patches, double phi) const {
    Region region;
    region.phi = phi;
    for (int n = 0; n < std::ssize(patches); ++n)
        region.on_host.push_back(element(n, patches[n].triangle, toroidal_.plane_before(phi)));
    region.elements.upload(region.on_host);
    region.colour_starts = {0, region.elements.count()};
    region.patches = {std::move(patches), mesh_, triangles_, toroidal_.torus};
    tabulate_applied(region);
    return region;
}

void Space::sum_over_ranks(std::span<double> values) const {
    if (ranks_.size() == 1) return;
    // MPI_Allreduce need not give all ranks the same bits, and each takes its own decisions from these.
    const int count = static_cast<int>(values.size());
    const void* sent = ranks_.is_root() ? MPI_IN_PLACE : values.data();
    MPI_Reduce(sent, ranks_.is_root() ? values.data() : nullptr, count, MPI_DOUBLE, MPI_SUM, 0, ranks_.handle());
    MPI_Bcast(values.data(), count, MPI_DOUBLE, 0, ranks_.handle());
}

void Space::sum_over_ranks(double* on_device, std::size_t count) const {
    if (ranks_.size() == 1) return;
    staged_.resize(count);
    exec::download(staged_.data(), on_device, count * sizeof(double));
    sum_over_ranks(staged_);
    exec::upload(on_device, staged_.data(), count * sizeof(double));
}

void Space::sum_vector(Vector& parts, int unknowns, Mask which) const {
    if (toroidal_.kind != Toroidal::wedges) return sum_over_ranks(parts.data(), parts.size());
    held_.add_to_owners(parts.data(), selection(unknowns, which));
    held_.fill_halo(parts.data(), selection(unknowns, which));
}

}  // namespace flumen::xmhd
