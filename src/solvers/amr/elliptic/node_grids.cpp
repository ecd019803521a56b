#include "solvers/amr/elliptic/node_grids.hpp"

#include <bit>
#include <numeric>

#include "exec/algorithms.hpp"
#include "solvers/amr/elliptic/octet.hpp"
#include "solvers/amr/elliptic/smoothing.hpp"

namespace flumen::amr {

/// The grid `top` is made of the nodes of that level and the coarser leaves.
struct NodeView {
    Geometry geometry;
    const Leaf* nodes;
    int count;
    int* parents;
    int* children;   // [node][child]
    int* neighbors;  // [node][face]: of the same level, or else the coarser leaf; -1 at a wall
    double* source;

    FLUMEN_KERNEL int level(int node) const { return nodes[node].key.level; }
    FLUMEN_KERNEL bool is_leaf(int node) const { return nodes[node].index >= 0; }
    FLUMEN_KERNEL bool is_in(int node, int top) const {
        return level(node) == top || (level(node) < top && is_leaf(node));
    }
    FLUMEN_KERNEL int root_index(int node) const {
        const Int3 at = nodes[node].key.at;
        return at[0] + geometry.roots[0] * (at[1] + geometry.roots[1] * at[2]);
    }

    /// Over the children along one face of a node.
    FLUMEN_KERNEL double mean_on_face(const double* x, int node, int face) const {
        double sum = 0;
        for (int child = 0; child < geometry.children(); ++child)
            if ((child >> face / 2 & 1) == face % 2) sum += x[children[8 * node + child]];
        return 2 * sum / geometry.children();
    }

    struct Rise {
        double value;
        double weight;
    };

    /// Over one node's length beyond a face. Fine nodes share the flux of their coarse face (Losasso et al. 2006).
    FLUMEN_KERNEL Rise rise(const double* x, int node, int face, int top) const {
        const int other = neighbors[face_count * node + face];
        if (other < 0) return {-toward_wall * x[node], toward_wall};
        if (level(other) < level(node))
            return {toward_coarser * (x[other] - mean_on_face(x, parents[node], face)), toward_coarser};
        if (is_in(other, top)) return {x[other] - x[node], 1};
        return {toward_finer * (mean_on_face(x, other, face ^ 1) - x[node]), toward_finer};
    }

    FLUMEN_KERNEL double at_child(const double* x, int node, int child, int top) const {
        double value = x[node];
        for (int axis = 0; axis < geometry.dimensions; ++axis)
            value += 0.25 * rise(x, node, 2 * axis + (child >> axis & 1), top).value;
        return value;
    }
};

namespace {

/// The leaf, and the ancestors whose first leaf it is.
FLUMEN_INLINE int nodes_starting_at(BlockKey key) {
    int count = 1;
    for (; key.level > 0 && key.child_number() == 0; key = key.parent()) ++count;
    return count;
}

void list_nodes(const Leaf* leaves, exec::Array<int>& starts, exec::Array<Leaf>& nodes, int* node_of_leaf) {
    int* counts = starts.data();
    exec::for_each("poisson.count_nodes", starts.count(),
                   [=] FLUMEN_DEVICE(int leaf) { counts[leaf] = nodes_starting_at(leaves[leaf].key); });
    nodes.resize(static_cast<std::size_t>(exec::exclusive_scan(starts)));
    const int* start = starts.data();
    Leaf* node = nodes.data();
    exec::for_each("poisson.list_nodes", starts.count(), [=] FLUMEN_DEVICE(int leaf) {
        BlockKey key = leaves[leaf].key;
        const int last = node_of_leaf[leaf] = start[leaf] + nodes_starting_at(key) - 1;
        for (int n = last; n >= start[leaf]; --n, key = key.parent()) node[n] = {key, 0, 0, n == last ? leaf : -1, 0};
    });
}

void link_nodes(const NodeView& view, const TreeView& table) {
    exec::for_each("poisson.link_nodes", std::int64_t{view.count} * 8, [=] FLUMEN_DEVICE(std::int64_t item) {
        const int node = static_cast<int>(item / 8);
        const int face = static_cast<int>(item % 8);
        BlockKey key = view.nodes[node].key;
        if (face == 7 && key.level > 0)
            view.children[8 * (view.parents[node] = table.find(key.parent())) + key.child_number()] = node;
        if (face >= 2 * view.geometry.dimensions) return;
        const bool is_inside = view.geometry.shift(key, offset_of(direction_of_face(face)));
        int found = is_inside ? table.find(key) : -1;
        if (is_inside && found < 0) found = table.find(key.parent());
        view.neighbors[face_count * node + face] = found;
    });
}

/// Sets the source of the nodes of one level.
void restrict_to(const NodeView& view, int level, const double* of_leaves, double* roots) {
    exec::for_each("poisson.restrict_nodes", view.count, [=] FLUMEN_DEVICE(int node) {
        if (view.level(node) != level) return;
        double mean = view.is_leaf(node) ? of_leaves[view.nodes[node].index] : 0;
        for (int child = 0; child < view.geometry.children() && !view.is_leaf(node); ++child)
            mean += view.source[view.children[8 * node + child]] / view.geometry.children();
        view.source[node] = mean;
        if (level == 0) roots[view.root_index(node)] = mean;
    });
}

void prolong_to(const NodeView& view, int top, const double* from, double* to) {
    exec::for_each("poisson.prolong_nodes", view.count, [=] FLUMEN_DEVICE(int node) {
        if (!view.is_in(node, top)) return;
        if (top == 0 || view.level(node) < top)
            to[node] = from[top == 0 ? view.root_index(node) : node];
        else
            to[node] = view.at_child(from, view.parents[node], view.nodes[node].key.child_number(), top - 1);
    });
}

void smooth(const NodeView& view, int top, double weight, const double* from, double* to) {
    exec::for_each("poisson.smooth_nodes", view.count, [=] FLUMEN_DEVICE(int node) {
        if (!view.is_in(node, top)) return;
        const Real3 inverse_spacing = view.geometry.inverse_spacing(view.level(node) - view.geometry.block_shift);
        double excess = -view.source[node];
        double diagonal = 0;
        FLUMEN_UNROLL
        for (int face = 0; face < face_count; ++face) {
            if (face / 2 == view.geometry.dimensions) continue;
            const NodeView::Rise rise = view.rise(from, node, face, top);
            excess += inverse_spacing[face / 2] * inverse_spacing[face / 2] * rise.value;
            diagonal += inverse_spacing[face / 2] * inverse_spacing[face / 2] * rise.weight;
        }
        to[node] = from[node] + weight * excess / diagonal;
    });
}

void prolong_into_leaves(const NodeView& view, int top, const double* from, const int* nodes, int count, double* to) {
    const int dimensions = view.geometry.dimensions;
    exec::for_each("poisson.prolong_leaves", std::int64_t{count} << dimensions, [=] FLUMEN_DEVICE(int item) {
        to[item] = view.at_child(from, nodes[item >> dimensions], item & ((1 << dimensions) - 1), top);
    });
}

}  // namespace

template <class T>
const T* NodeGrids::of_all_leaves(const Mesh& mesh, const T* own, exec::Array<T>& storage) {
    if (mesh.ranks().size() == 1) return own;
    std::vector<T> all(static_cast<std::size_t>(mesh.total_blocks()));
    exec::download(all.data() + first_leaf_, own, sizeof(T) * mesh.blocks().count);
    std::vector<int> starts(leaf_counts_.size());
    std::exclusive_scan(leaf_counts_.begin(), leaf_counts_.end(), starts.begin(), 0);
    MPI_Datatype item = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(sizeof(T), MPI_BYTE, &item);
    MPI_Type_commit(&item);
    MPI_Allgatherv(MPI_IN_PLACE, 0, item, all.data(), leaf_counts_.data(), starts.data(), item, mesh.ranks().handle());
    MPI_Type_free(&item);
    storage.upload(all);
    return storage.data();
}

NodeView NodeGrids::view(const Mesh& mesh) {
    return {mesh.geometry(),  nodes_.data(),     nodes_.count(), parents_.data(),
            children_.data(), neighbors_.data(), source_.data()};
}

void NodeGrids::build(const Mesh& mesh) {
    finest_level_ = mesh.finest_level();
    leaf_counts_ = mesh.ranks().all_gather(mesh.blocks().count);
    first_leaf_ = std::reduce(leaf_counts_.begin(), leaf_counts_.begin() + mesh.ranks().rank());
    starts_.resize(static_cast<std::size_t>(mesh.total_blocks()));
    node_of_leaf_.resize(starts_.size());
    list_nodes(of_all_leaves(mesh, mesh.view().leaves, all_leaves_), starts_, nodes_, node_of_leaf_.data());

    parents_.resize(nodes_.size());
    children_.resize(8 * nodes_.size());
    neighbors_.resize(face_count * nodes_.size());
    for (auto* array : {&source_, &solution_, &spare_}) array->resize(nodes_.size());
    table_.assign_bytes(std::bit_ceil(4 * nodes_.size()), 0xFF);
    TreeView table{};
    table.leaves = nodes_.data();
    table.table = table_.data();
    table.table_mask = static_cast<std::uint32_t>(table_.size() - 1);
    fill_table(table, table_.data(), nodes_.count());
    link_nodes(view(mesh), table);
}

void NodeGrids::solve(const Mesh& mesh, const double* source, double* solution) {
    const NodeView nodes = view(mesh);
    const double* of_leaves = of_all_leaves(mesh, source, all_sources_);
    for (int level = finest_level_; level >= 0; --level) restrict_to(nodes, level, of_leaves, roots_.values());
    roots_.solve();
    double* now = solution_.data();
    double* next = spare_.data();
    prolong_to(nodes, 0, roots_.values(), now);
    for (int top = 1; top <= finest_level_; ++top) {
        prolong_to(nodes, top, now, next);
        std::swap(now, next);
        for (int pass = 0; pass < smoothing_passes; ++pass) {
            smooth(nodes, top, smoothing_weight(pass, mesh.geometry().dimensions), now, next);
            std::swap(now, next);
        }
    }
    prolong_into_leaves(nodes, finest_level_, now, node_of_leaf_.data() + first_leaf_, mesh.blocks().count, solution);
}

}  // namespace flumen::amr
