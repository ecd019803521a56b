// Keeps each particle on the rank that has its leaf.
#pragma once

#include <optional>

#include "solvers/amr/mesh/mesh.hpp"
#include "solvers/amr/particles/family.hpp"

namespace flumen::amr {

class Migration {
public:
    /// Collective. After particles have moved or the mesh has changed: sends them to their ranks and finds their
    /// leaves. With `sorts` it also puts them in the order of the leaves, and drops those that have left the domain.
    void settle(const Mesh& mesh, Family& family, bool sorts);
    /// Where each leaf's particles began after the last sort, and then their number.
    const std::vector<int>& starts() const { return starts_; }

private:
    void send(const Mesh& mesh, Family& family);
    /// Keeps the listed particles, in that order, with room for `more` behind them.
    void keep(Family& family, const int* order, int count, int more);

    std::optional<comm::Route> route_;
    exec::Array<int> owners_;
    exec::Array<int> order_;
    exec::Array<double> column_;
    std::vector<int> starts_;
};

/// Adds the particles that lie in each of `leaves`, which are in Morton order; others count for the nearest end.
void count_in_leaves(const Geometry& geometry, const Family& family, const exec::Array<Leaf>& leaves,
                     std::int64_t* counts);

}  // namespace flumen::amr
