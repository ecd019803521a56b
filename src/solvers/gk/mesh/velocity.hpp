// A species' grid in v and mu. An integral is the sum of J f times the two weights and 2 pi / m.
#pragma once

#include <cstdint>
#include <vector>

#include "config/portable.hpp"

namespace flumen::gk {

/// What kernels need of a species. Its parallel velocities are the centres of equal cells.
/// In moments there are no cells: `most_v` and `most_mu` are the largest eigenvalues of v and of mu B.
struct SpeciesView {
    double mass = 1;
    double charge = 1;
    double most_v = 0;
    double dv = 0;
    double most_mu = 0;
    double measure = 0;             // 2 pi dv / m
    double thermal_speed = 0;       // sqrt(T / m) where it is hottest; in moments, sqrt(tau / m)
    Vec<double, 2> mu_stiffness{};  // the largest rates of d/dmu (2 mu d/dmu), and of the upwind d/dmu (2 mu)
    double coldest_mu_scale = 0;    // the least T / B that the nodes resolve

    FLUMEN_INLINE double v(int index) const { return (index + 0.5) * dv - most_v; }
    FLUMEN_INLINE double coldest_temperature(double field) const {
        return larger(mass * dv * dv, coldest_mu_scale * field);
    }
};

struct MuNode {
    double mu = 0;
    double weight = 0;
    Vec<double, 2> face{};  // mu between it and the nodes below and above; zero at the ends, which no flux crosses
    Vec<double, 2> gap{};   // to those nodes
};

struct VelocityGrid {
    SpeciesView view;
    std::vector<MuNode> mu;

    std::vector<double> speeds() const;
    /// mu at the nodes.
    std::vector<double> moments() const;
};

enum class MuRule : std::uint8_t { square_root, uniform, laguerre };

/// In Laguerre's rule the nodes go on beyond `most`, and a Maxwellian with mu B / T = 12 there is integrated exactly.
std::vector<MuNode> mu_nodes(MuRule rule, int count, double most);

}  // namespace flumen::gk
