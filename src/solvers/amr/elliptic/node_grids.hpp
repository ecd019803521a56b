// The Poisson solver's coarse grids, with one unknown a block: the tree cut off at each level in turn, down to its
// roots. They are too small to be worth messages, so each rank solves all of them.
#pragma once

#include <vector>

#include "solvers/amr/elliptic/root_grid.hpp"
#include "solvers/amr/mesh/mesh.hpp"

namespace flumen::amr {

struct NodeView;

/// Every call is collective.
class NodeGrids {
public:
    explicit NodeGrids(const Mesh& mesh) : roots_(mesh.geometry()) {}

    /// After the leaves have changed.
    void build(const Mesh& mesh);
    /// From the mean source of each own leaf, sets the solution at the centres of its 2 x 2 x 2 parts.
    void solve(const Mesh& mesh, const double* source, double* solution);

private:
    /// Every rank's values of its leaves, in the order of the curve.
    template <class T>
    const T* of_all_leaves(const Mesh& mesh, const T* own, exec::Array<T>& storage);
    NodeView view(const Mesh& mesh);

    RootGrid roots_;
    int finest_level_ = 0;
    int first_leaf_ = 0;            // of this rank
    std::vector<int> leaf_counts_;  // of each
    exec::Array<Leaf> all_leaves_;
    exec::Array<int> starts_;  // of each leaf: the first of the nodes that begin where it does
    exec::Array<Leaf> nodes_;  // parents before their children; `index` is the number of a leaf, or -1
    exec::Array<int> table_, node_of_leaf_, parents_, children_, neighbors_;
    exec::Array<double> all_sources_, source_, solution_, spare_;
};

}  // namespace flumen::amr
