// The potential of the gas and the particles, and its pull.
#pragma once

#include <map>

#include "solvers/amr/elliptic/poisson.hpp"
#include "solvers/amr/gravity/isolated.hpp"
#include "solvers/amr/sources/own_fields.hpp"

namespace flumen::amr {

/// Calls that take a mesh are collective.
class SelfGravity {
public:
    /// Numbers a cell that it holds, besides the potential.
    static constexpr double storage = Poisson::storage + 3;

    static bool is_asked_for(config::Case& settings);
    SelfGravity(config::Case& settings, const Geometry& geometry, GasModel& model, OwnFields& own);

    /// Finds the potential and the pull at `time`, starting from the potential of `time_before`.
    void solve(const Mesh& mesh, const GasView& gas, double time_before, double time);
    /// Along each axis, at the centres of the cells, in the order of the leaves; see elliptic/skins.hpp.
    const exec::FieldSet& pull() const { return pull_; }

    /// The largest Σ |g|/Δx, times the square of the share of the step that its level takes at once.
    double fall_rate() const { return fall_rate_; }
    /// The largest √(4πGρ).
    double collapse_rate() const { return collapse_rate_; }
    /// Half the integral of the source's density times the potential.
    double binding_energy(const Mesh& mesh, const GasView& gas) const;
    std::map<std::string, double> results() const;

    static std::vector<config::Key> keys();

private:
    /// 4πG, or what stands for it in super-comoving units.
    double strength(double time) const { return model_.cosmology ? 1.5 * model_.cosmology->matter * time : strength_; }

    /// The potential or, with an `axis` of zero or more, the pull along it.
    Poisson::Outcome solve_for(const Mesh& mesh, int axis, double mean, double noise);
    void symmetrise(const Mesh& mesh, double noise);

    const GasModel& model_;
    double volume_;
    double strength_ = 0;
    bool is_isolated_;
    double tolerance_;
    int potential_;  // among the own fields
    Poisson poisson_;
    exec::FieldSet pull_{std::vector<exec::FieldInfo>(3)};
    std::optional<Outside> outside_;
    exec::Array<double> source_;
    exec::Array<double> largest_;
    double mean_density_ = 0;  // which is no source
    double fall_rate_ = 0;
    double collapse_rate_ = 0;
    double solves_ = 0;
    double cycles_ = 0;
    double decades_ = 0;  // by which they lowered the residuals
};

}  // namespace flumen::amr
