// Adds up the velocity's tendency, mode by mode, and takes the Adams-Bashforth step, without the pressure.
#pragma once

#include "solvers/les/flow.hpp"
#include "solvers/les/forcing/large_scale.hpp"

namespace flumen::les {

class Momentum {
public:
    Momentum(config::Case& settings, Flow& flow);
    static std::vector<config::Key> keys();

    void start();
    void advance(const Step& step, const PlaneForcing& forcing) const;
    double sponge_frequency() const { return sponge_frequency_; }

private:
    Flow& flow_;
    // These lack the pressure gradient, which the next projection would only take out again.
    std::array<Field, 3> old_tendency_;
    double sponge_height_ = 0;
    double sponge_frequency_ = 0;
    exec::Array<double> sponge_;  // at each centre, and one above the top
};

}  // namespace flumen::les
