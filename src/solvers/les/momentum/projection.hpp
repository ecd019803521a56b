// Takes the gradient out of the velocity: (DD - kx² - ky²) φ = ∇·u for each mode, then u -= ∇φ.
#pragma once

#include "linalg/tridiagonal/tridiagonal.hpp"
#include "solvers/les/flow.hpp"
#include "solvers/les/mesh/mode.hpp"

namespace flumen::les {

struct Divergence {
    Modes u, v, w;
    double per_dz;

    explicit Divergence(const Flow& flow)
        : u(flow.modes(flow.u)), v(flow.modes(flow.v)), w(flow.modes(flow.w)), per_dz(1 / flow.grid.dz) {}
    FLUMEN_INLINE Complex operator()(int k, const Mode& mode) const {
        return mode.ddx(u(k, mode.index)) + mode.ddy(v(k, mode.index)) +
               per_dz * (w(k + 1, mode.index) - w(k, mode.index));
    }
};

class Projection {
public:
    Projection(config::Case& settings, Flow& flow);
    static std::vector<config::Key> keys();

    /// Bytes, beside the fields.
    double memory(Range slab, int ranks) const;
    void start(const comm::Communicator& ranks);
    /// Also renews the pressure. `leak` is the time for which -∂x τxz - ∂y τyz passes fluid through the ends.
    void apply(const Step& step, double leak);

private:
    Flow& flow_;
    linalg::Tridiagonal::Path path_;
    std::optional<linalg::Tridiagonal> poisson_;
};

}  // namespace flumen::les
