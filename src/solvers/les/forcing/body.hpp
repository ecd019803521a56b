// Forces and heating that differ from site to site: the user's formulas, and random kicks that trip a laminar flow.
#pragma once

#include "exec/formula_set.hpp"
#include "solvers/les/flow.hpp"

namespace flumen::les {

class BodyForcing {
public:
    BodyForcing(config::Case& settings, Flow& flow);
    static std::vector<config::Key> keys();

    bool is_on() const { return centres_ != nullptr || kicks_ != nullptr; }
    /// Adds to the tendencies.
    void apply(const Step& step) const;
    /// The largest force on the flow at rest, from a few places.
    double strength(double time) const;

private:
    Flow& flow_;
    exec::FormulaSet formulas_;  // x, y, z and the heating
    double random_ = 0;
    std::int64_t random_last_step_ = 0;
    const Sweep* centres_ = nullptr;
    const Sweep* faces_ = nullptr;
    const Sweep* kicks_ = nullptr;
};

}  // namespace flumen::les
