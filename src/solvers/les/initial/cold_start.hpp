// The first fields of a run: formulas or a standard profile, and noise.
#pragma once

#include "solvers/les/forcing/large_scale.hpp"
#include "solvers/les/inflow/fringe.hpp"

namespace flumen::les {

class ColdStart {
public:
    /// `ground` is the bottom that shapes the wind, which is the precursor's if there is one.
    ColdStart(config::Case& settings, Flow& flow, const End& ground, const LargeScaleForcing& forcing,
              const Fringe& fringe);
    static std::vector<config::Key> keys();

    /// On the host, from a sample of the sites.
    void check() const;
    /// Refuses an LES that nothing in its first fields would make turbulent.
    void require_disturbance() const;
    /// Writes this rank's own planes of u, v and w (0 to 2) or θ (3).
    void fill(const Flow& flow, int field) const;
    /// Throws an InputError that blames the formulas of the velocity or of θ.
    [[noreturn]] void refuse(int field) const;

private:
    using Profile = std::function<std::array<double, 2>(double z)>;

    /// Returns the default noise.
    double choose_profile(const LargeScaleForcing& forcing, const Fringe& fringe);
    double log_profile(const config::Section& initial, const LargeScaleForcing& forcing);
    double laminar_profile(const LargeScaleForcing& forcing);
    double height_of(int field, int k) const { return field == 2 ? k * flow_.grid.dz : flow_.grid.centre_height(k); }

    Flow& flow_;
    const End& ground_;
    config::Section table_;
    exec::FormulaSet formulas_;
    Profile profile_ = [](double) { return std::array<double, 2>{}; };
    double noise_ = 0, noise_depth_ = 0, noise_height_ = 0;
    std::uint64_t seed_ = 0;
};

}  // namespace flumen::les
