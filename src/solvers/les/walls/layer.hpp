// The integral wall model (Yang, Sadique, Mittal and Meneveau 2015). Below the first centre, at height h, each
// component of the wind is a ln(z/z0) + b (z - z0)/h, fitted to the wind at h and to the layer's momentum balance.
#pragma once

#include "exec/formula_set.hpp"
#include "solvers/les/forcing/large_scale.hpp"

namespace flumen::les {

/// The state at the sites of the bottom. Vectors have x and y.
struct LayerView {
    enum Row : std::uint8_t {
        wind,                 // filtered in space and time
        old_wind = wind + 2,  // at the update before
        pressure = old_wind + 2,
        momentum,                 // integrated over the layer
        products = momentum + 2,  // likewise: xx, xy and yy
        next_momentum = products + 3,
        net_stress = next_momentum + 2,  // at h, less that on the wall
        stress = net_stress + 2,
        shear = stress + 2,  // at h
        friction = shear + 2,
        weight,  // of a new value in the filters
        rows
    };

    Vec<double*, rows> values;  // null without this model

    FLUMEN_INLINE double& operator()(int row, int site) const { return values[row][site]; }
};

class WallLayer {
public:
    WallLayer(Flow& flow, Multiplier filter);

    /// The `formulas` begin with z0. Starts it in balance with the present wind; LESGO starts it from a friction
    /// velocity of 1.
    void start(const exec::FormulaView& formulas, double cfl);
    void update(const Step& step, const exec::FormulaView& formulas, const PlaneForcing& forcing);
    LayerView view() const;

    double elapsed = 0;  // since the last update

private:
    bool is_here() const { return flow_.grid.slab.first == 0; }

    Flow& flow_;
    std::array<Field, LayerView::rows> fields_;
    Field pressure_;
    const Sweep* static_pressure_;
    const Sweep* filter_;
};

}  // namespace flumen::les
