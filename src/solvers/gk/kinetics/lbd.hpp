// The Lenard-Bernstein-Dougherty operator, as finite volumes in v and mu with no flux through the grid's ends.
// Where the drag outweighs the diffusion across a cell, by the Péclet number P, centred fluxes would oscillate. In mu
// the drag therefore takes Chang and Cooper's (1970) face values. In v, where P is smaller, the first term of their
// series does: the diffusion is raised by the factor 1 + P^2/12. Then f stays positive, and the eigenvalues real.
#pragma once

#include "solvers/gk/stage.hpp"

namespace flumen::gk {

/// The lower node's share of a face value, 1/P - 1/(exp(P) - 1), with five terms of the exponential.
FLUMEN_INLINE double lower_share(double peclet) {
    const double rest = 1.0 / 2 + peclet * (1.0 / 6 + peclet * (1.0 / 24 + peclet * (1.0 / 120)));
    return rest / (1 + peclet * rest);
}

/// The factors on f at a node in the sums over the faces in mu of 2 mu f gap, and of 2 mu times the step in f.
FLUMEN_INLINE Vec<double, 2> lbd_mu_weights(const MuNode& node, double field_over_temperature) {
    return {2 * (node.face[0] * node.gap[0] * (1 - lower_share(field_over_temperature * node.gap[0])) +
                 node.face[1] * node.gap[1] * lower_share(field_over_temperature * node.gap[1])),
            2 * (node.face[0] - node.face[1])};
}

struct Lbd {
    double rate;
    double drift;
    double diffusion;
    double coldness;

    FLUMEN_INLINE static Lbd at(const Stage& stage, int s, int index) {
        return {stage.frictions(s, friction::rate, index), stage.frictions(s, friction::drift, index),
                stage.frictions(s, friction::diffusion, index), stage.frictions(s, friction::last_coldness, index)};
    }

    /// What is added to the diffusion in v, over v^2.
    FLUMEN_INLINE double steepness(const SpeciesView& kind) const {
        return rate * coldness * kind.mass * kind.dv * kind.dv * (1.0 / 12);
    }

    /// J times the part in v.
    FLUMEN_INLINE double along_v(const SpeciesView& kind, const Jacobian& jacobian, double v, double before, double own,
                                 double after) const {
        const double per_cell = 1 / kind.dv;
        const auto flux = [&](double face, double below, double above) {
            const double value =
                jacobian(face) * (0.5 * (rate * face - drift) * (below + above) +
                                  (diffusion * per_cell + steepness(kind) * per_cell * face * face) * (above - below));
            return std::abs(face) < kind.most_v - kind.dv / 2 ? value : 0;
        };
        return per_cell * (flux(v + kind.dv / 2, own, after) - flux(v - kind.dv / 2, before, own));
    }

    /// The part in mu, d/dmu [2 mu (rate f + (m diffusion / B) df/dmu)], as factors on f below, at and above a node.
    FLUMEN_INLINE Real3 along_mu(const SpeciesView& kind, double field, const MuNode& node) const {
        Vec<double, 2> downwards{};  // through each face, by f above it
        Vec<double, 2> upwards{};
        for (int end = 0; end < 2; ++end) {
            const double area = 2 * node.face[end] / node.weight;
            upwards[end] = area * (kind.mass * diffusion / (field * node.gap[end]) -
                                   rate * lower_share(field * coldness * node.gap[end]));
            downwards[end] = upwards[end] + area * rate;
        }
        return {upwards[0], -downwards[0] - upwards[1], downwards[1]};
    }
};

}  // namespace flumen::gk
