// One end of the box: the stress and heat flux through it, and the shear beside it.
#pragma once

#include "exec/formula_set.hpp"
#include "solvers/les/flow.hpp"
#include "solvers/les/walls/layer.hpp"

namespace flumen::les {

/// ∂u/∂z and ∂v/∂z at the sites of a wall. They have Nyquist parts, so they cannot come from the modes.
struct WallShear {
    Sites x, y;

    /// Completes the strain of an end plane.
    FLUMEN_INLINE void add_to(double* strain, int k, int site) const {
        if (x.data == nullptr) return;
        strain[xz] += 0.5 * x(k, site);
        strain[yz] += 0.5 * y(k, site);
    }
};

class Wall {
public:
    /// The log law sees the flow through `filter`.
    Wall(config::Case& settings, Flow& flow, const End& end, Multiplier filter);
    static std::vector<config::Key> keys();

    /// Writes the end planes of τxz, τyz and the vertical heat flux.
    void apply(double time) const;
    /// For the integral model: starts it in a new flow, and steps it before `apply`.
    void settle(double cfl);
    void update(const Step& step, const PlaneForcing& forcing);
    void save(std::map<std::string, double>& numbers) const;
    void load(const std::map<std::string, double>& numbers);
    /// Forgets the stability of the last call, from which the next would start.
    void reset() const;

    WallShear shear() const { return {flow_.sites(shear_sites_[0]), flow_.sites(shear_sites_[1])}; }
    /// The same along one axis, for filtering; empty at a free end.
    Combination shear_modes(int axis) const;
    /// The plane means of τxz, τyz and the heat flux in the last call, on the rank that owns this end.
    Field means() const { return means_; }
    /// The rate at which a given surface flux sets calm air in motion.
    double convective_rate(double time) const;

    enum class Surface : std::uint8_t { none, value, flux };

private:
    void read_surface(config::Case& settings);

    Flow& flow_;
    const End& end_;
    Surface surface_ = Surface::none;
    exec::FormulaSet formulas_;
    const Sweep* sweep_ = nullptr;
    std::array<Field, 2> shear_sites_, shear_modes_, psi_;
    Field means_;
    std::optional<WallLayer> layer_;
};

struct Walls {
    Wall bottom, top;

    const Wall& at_face(int k) const { return k == 0 ? bottom : top; }
};

/// Both ends' shear, as kernels see it.
struct EndShears {
    WallShear bottom, top;

    explicit EndShears(const Walls& walls) : bottom(walls.bottom.shear()), top(walls.top.shear()) {}
    FLUMEN_INLINE void add_to(double* strain, Point point) const {
        if (point.at_end) (point.k == 0 ? bottom : top).add_to(strain, point.k, point.site);
    }
};

}  // namespace flumen::les
