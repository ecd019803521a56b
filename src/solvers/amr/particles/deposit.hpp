// Shares the particles out among the cells, as overlaps.hpp says. The sums are in fixed point, so they depend on no
// order.
#pragma once

#include "solvers/amr/mesh/mesh.hpp"
#include "solvers/amr/particles/family.hpp"

namespace flumen::amr {

class Deposit {
public:
    /// `total` is what all ranks will add.
    void begin(const Mesh& mesh, double total);
    /// Adds one column, which must not be negative.
    void add(const Mesh& mesh, const Family& family, int column);
    /// Collective. Sets a field to what a unit volume has got.
    void finish(const Mesh& mesh, double* density);

private:
    double unit_ = 1;
    exec::Array<std::int64_t> sums_;  // a block for each leaf, own and then foreign
};

}  // namespace flumen::amr
