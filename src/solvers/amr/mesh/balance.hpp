// From what the criteria ask for to levels that keep the tree 2:1 balanced.
#pragma once

#include <cstdint>

#include "solvers/amr/mesh/tree.hpp"

namespace flumen::amr {

/// Bit d asks it of the neighbours in direction d, and bit `no_direction` of the leaf itself.
struct Marks {
    std::uint32_t finer = 0;  // one level more than this leaf's
    std::uint32_t hold = 0;   // this leaf's level
};

/// The level that each leaf will have. It changes by one at most; a leaf that nothing holds coarsens.
class Balance {
public:
    /// Collective. `marks` has an entry for each own leaf. Returns the levels, valid until the next call.
    const int* settle(Tree& tree, const comm::Communicator& ranks, exec::Array<Marks>& marks);

private:
    exec::Array<int> levels_;
    exec::Array<int> last_raising_round_;
};

}  // namespace flumen::amr
