// The Lenard-Bernstein-Dougherty operator, as finite volumes in v and mu with no flux through the grid's ends.
#pragma once

#include "solvers/gk/stage.hpp"

namespace flumen::gk {

struct Lbd {
    double rate;
    double drift;
    double diffusion;

    FLUMEN_INLINE static Lbd at(const Stage& stage, int s, int index) {
        return {stage.frictions(s, friction::rate, index), stage.frictions(s, friction::drift, index),
                stage.frictions(s, friction::diffusion, index)};
    }

    /// J times the part in v.
    FLUMEN_INLINE double along_v(const SpeciesView& kind, const Jacobian& jacobian, double v, double before, double own,
                                 double after) const {
        const double per_cell = 1 / kind.dv;
        const auto flux = [&](double face, double below, double above) {
            const double value = jacobian(face) * (0.5 * (rate * face - drift) * (below + above) +
                                                   diffusion * per_cell * (above - below));
            return std::abs(face) < kind.most_v - kind.dv / 2 ? value : 0;
        };
        return per_cell * (flux(v + kind.dv / 2, own, after) - flux(v - kind.dv / 2, before, own));
    }

    /// The part in mu, d/dmu [2 mu (rate f + (m diffusion / B) df/dmu)], as factors on f below, at and above a node.
    FLUMEN_INLINE Real3 along_mu(const SpeciesView& kind, double field, const MuNode& node) const {
        const double spread = 2 * kind.mass * diffusion / field;
        const double lower = node.face[0] / node.weight;
        const double upper = node.face[1] / node.weight;
        const double down = spread / node.gap[0];
        const double up = spread / node.gap[1];
        return {lower * (down - rate), upper * (rate - up) - lower * (rate + down), upper * (rate + up)};
    }
};

/// The factors on f at a node in `moment::mu_drag` and `moment::mu_spread`.
FLUMEN_INLINE Vec<double, 2> lbd_mu_weights(const MuNode& node) {
    return {node.face[0] * node.gap[0] + node.face[1] * node.gap[1], 2 * (node.face[0] - node.face[1])};
}

}  // namespace flumen::gk
