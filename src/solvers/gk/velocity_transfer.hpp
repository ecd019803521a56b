// Takes f at one point from one velocity space to another, on the host. Between grids that is linear interpolation,
// from a grid to moments its own quadrature, and from moments an exact sum or change of basis.
#pragma once

#include "solvers/gk/mesh/spectrum.hpp"
#include "solvers/gk/parallel/decomposition.hpp"

namespace flumen::gk {

struct Share {
    int index;
    double weight;
};

struct VelocitySpace {
    VelocityGrid grid;
    Spectrum spectrum;
};

class VelocityTransfer {
public:
    /// `v` and `mu` are the part of `to` that is wanted, as f is stored.
    VelocityTransfer(VelocitySpace from, VelocitySpace to, Range v, Range mu);

    bool needs(std::size_t layer) const { return is_mixed() || from_.spectrum.is_used() || !in_mu_[layer].empty(); }
    /// Adds `weight` times one stored row to the rows that start at `target`, `stride` apart.
    void add(std::size_t layer, const double* row, double weight, double field, double* target,
             std::size_t stride) const;

private:
    bool is_mixed() const { return from_.spectrum.is_used() != to_.spectrum.is_used(); }
    /// What node or moment `index` in mu gives to the new ones, if only one side is spectral.
    std::vector<Share> mixed_shares(int index, double field) const;

    VelocitySpace from_;
    VelocitySpace to_;
    Range mu_;
    std::vector<std::vector<Share>> in_v_;   // for each new v or p, the old ones
    std::vector<std::vector<Share>> in_mu_;  // for each old mu or j, the new ones
};

}  // namespace flumen::gk
