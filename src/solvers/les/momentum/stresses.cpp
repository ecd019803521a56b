#include "solvers/les/momentum/stresses.hpp"

#include "exec/timers.hpp"
#include "solvers/les/kernels/run_sweep.hpp"
#include "solvers/les/momentum/gradients.hpp"

namespace flumen::les {
namespace detail {

/// A cell takes the mean of νt and of S on its two faces, but beside a wall the values of the end plane.
struct CellWeights {
    int bottom_cell, top_cell;  // -2 at a free end

    explicit CellWeights(const Flow& flow)
        : bottom_cell(flow.bottom.is_wall() ? 0 : -2), top_cell(flow.top.is_wall() ? flow.grid.nz - 1 : -2) {}
    FLUMEN_INLINE double of_upper_face(int cell) const {
        return cell == bottom_cell ? 0 : (cell == top_cell ? 1 : 0.5);
    }
};

/// Plane k brings S and ∂θ/∂z on face k, and the other slopes of θ in the cell below. It finishes that face and cell.
template <bool with_heat>
struct StressStage {
    static constexpr int inputs = with_heat ? 9 : 6, carried = 5, outputs = inputs;
    CellWeights weights;
    EndShears shears;
    Sites coefficient, eddy_viscosity;
    const double* length_squared;
    double viscosity;
    HeatModel heat;

    FLUMEN_KERNEL double operator()(Point point, const double* in, double* carry, double* out) const {
        double s[6] = {in[xx], in[yy], in[zz], in[xy], in[xz], in[yz]};
        shears.add_to(s, point);
        const double eddy = coefficient(point.k, point.site) * length_squared[point.k] * magnitude(s);
        eddy_viscosity(point.k, point.site) = eddy;
        out[xz] = -2 * (eddy + viscosity) * s[xz];
        out[yz] = -2 * (eddy + viscosity) * s[yz];

        const double upper = weights.of_upper_face(point.k - 1), lower = 1 - upper;
        const double eddy_below = carry[4];
        const double centre_eddy = lower * eddy_below + upper * eddy;
        FLUMEN_UNROLL
        for (int part = xx; part <= xy; ++part) {
            out[part] = -2 * (centre_eddy + viscosity) * (lower * carry[part] + upper * s[part]);
            carry[part] = s[part];
        }
        carry[4] = eddy;
        if constexpr (with_heat) {
            const double centre_diffusivity = centre_eddy * heat.inverse_prandtl + heat.diffusivity;
            out[6] = -centre_diffusivity * in[6];
            out[7] = -centre_diffusivity * in[7];
            out[8] = -((point.at_end ? eddy_below : eddy) * heat.inverse_prandtl + heat.diffusivity) * in[8];
        }
        return eddy;
    }
};

/// The same, but it leaves τ at the sites. The last carry says that the others come from the plane below.
template <bool with_heat>
struct KeptStressStage {
    using Inner = StressStage<with_heat>;
    static constexpr int inputs = Inner::inputs, carried = Inner::carried + 1, outputs = inputs - 6;
    Inner inner;
    Vec<Sites, 6> stress;

    FLUMEN_KERNEL double operator()(Point point, const double* in, double* carry, double* out) const {
        double all[Inner::outputs];
        const double eddy = inner(point, in, carry, all);
        if (carry[Inner::carried] != 0) {
            FLUMEN_UNROLL
            for (int part = xx; part <= xy; ++part) stress[part](point.k - 1, point.site) = all[part];
        }
        carry[Inner::carried] = 1;
        stress[xz](point.k, point.site) = all[xz];
        stress[yz](point.k, point.site) = all[yz];
        if constexpr (with_heat) out[0] = all[6], out[1] = all[7], out[2] = all[8];
        return eddy;
    }
};

}  // namespace detail

namespace {

/// Without a subgrid model τ is linear in the velocity, and needs no transform.
void make_viscous(const Flow& flow, int k, std::vector<Combination>& in) {
    const bool takes_lower_face = flow.lesgo_compat && k == flow.grid.nz && flow.top.is_wall();
    const double upper = takes_lower_face ? 0 : detail::CellWeights(flow).of_upper_face(k - 1);
    if (flow.grid.slab.holds(k - 1)) {
        const auto below = strain(flow, k - 1);
        for (const Component part : {xx, yy, zz, xy}) in[part] = (1 - upper) * below[part] + upper * in[part];
    }
    for (std::size_t n = 0; n < in.size(); ++n) in[n] = (n < 6 ? -2 * flow.viscosity : -flow.heat.diffusivity) * in[n];
}

Recipe stress_recipe(const Flow& flow, int k) {
    const Grid& grid = flow.grid;
    const auto s = strain(flow, k);
    Recipe recipe{{s.begin(), s.end()}};
    const bool has_cell = grid.slab.holds(k - 1), is_inner = grid.inner_faces().holds(k);
    const auto target = [](bool wanted, Field field, int plane) { return wanted ? Target{field, plane} : Target{}; };
    for (const Component part : {xx, yy, zz, xy}) recipe.outputs.push_back(target(has_cell, flow.stress[part], k - 1));
    for (const Component part : {xz, yz}) recipe.outputs.push_back(target(is_inner, flow.stress[part], k));
    if (flow.heat.is_on) {
        const Combination below = has_cell ? at(flow.temperature, k - 1) : Combination{};
        recipe.inputs.insert(recipe.inputs.end(),
                             {ddx(below), ddy(below),
                              is_inner ? slope_at_face(grid, flow.temperature, k) : uniform(flow.heat.lapse_rate)});
        recipe.outputs.insert(recipe.outputs.end(),
                              {target(has_cell, flow.heat_flux[0], k - 1), target(has_cell, flow.heat_flux[1], k - 1),
                               target(k > 0, flow.heat_flux[2], k)});
    }
    if (!flow.has_eddy_viscosity) make_viscous(flow, k, recipe.inputs);
    return recipe;
}

}  // namespace

Stresses::Stresses(Flow& flow, const Walls& walls, Solid& solid) : flow_(flow), walls_(walls), solid_(solid) {
    // The face above the solids' cells ends their sweep, and only primes the other.
    const int first = solid.has_stresses() ? flow.solids.planes.end : 0;
    sweep_ = &flow.transforms.add({.planes = {first, flow.grid.nz + 1}, .above = 1, .recipe = [&flow, first](int k) {
                                       Recipe recipe = stress_recipe(flow, k);
                                       if (k == first) std::ranges::fill(recipe.outputs, Target{});
                                       return recipe;
                                   }});
    if (!solid.has_stresses()) return;
    by_solids_ = &flow.transforms.add({.planes = {0, first + 1}, .above = 1, .recipe = [&flow](int k) {
                                           Recipe recipe = stress_recipe(flow, k);
                                           recipe.outputs.erase(recipe.outputs.begin(), recipe.outputs.begin() + 6);
                                           return recipe;
                                       }});
}

void Stresses::apply(const double* length_squared) const {
    const exec::Phase phase("stresses");
    if (!flow_.has_eddy_viscosity) return sweep_->evaluate("stresses.viscous");
    double* peak = flow_.peak(eddy_viscosity_peak);
    exec::fill_bytes(peak, 0, sizeof(double));
    const auto run = [&]<bool with_heat>() {
        const detail::StressStage<with_heat> stage{detail::CellWeights(flow_),
                                                   EndShears(walls_),
                                                   flow_.sites(flow_.coefficient),
                                                   flow_.sites(flow_.eddy_viscosity),
                                                   length_squared,
                                                   flow_.viscosity,
                                                   flow_.heat};
        run_sweep("stresses.rows", *sweep_, stage, peak);
        if (by_solids_ != nullptr)
            run_sweep("stresses.by_solids", *by_solids_,
                      detail::KeptStressStage<with_heat>{stage, solid_.stress_sites()}, peak);
    };
    flow_.heat.is_on ? run.operator()<true>() : run.operator()<false>();
    if (by_solids_ != nullptr) solid_.correct_stresses();
}

}  // namespace flumen::les
