// Steps θ, and adds its buoyancy to the tendency of w.
#pragma once

#include "solvers/les/flow.hpp"

namespace flumen::les {

class Temperature {
public:
    explicit Temperature(Flow& flow);

    void advance(const Step& step) const;
    /// From the new θ, whose plane below the slab must be up to date.
    void add_buoyancy() const;

private:
    Flow& flow_;
    Field old_tendency_;
};

}  // namespace flumen::les
