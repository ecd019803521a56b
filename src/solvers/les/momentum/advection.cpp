#include "solvers/les/momentum/advection.hpp"

#include "exec/timers.hpp"
#include "solvers/les/kernels/run_sweep.hpp"
#include "solvers/les/momentum/gradients.hpp"

namespace flumen::les {
namespace detail {

struct CrossingRate {
    static constexpr int inputs = 3, carried = 0, outputs = 0;
    Real3 per_cell;
    double sum_share;  // 1 for Runge-Kutta, whose stability hangs on the fastest wave: the sum over the axes

    /// Squared. A NaN in the last comparison survives it, and a NaN anywhere in the flow soon reaches u.
    FLUMEN_KERNEL double operator()(Point, const double* in, double*, double*) const {
        const double x = std::fabs(in[0]) * per_cell[0], y = std::fabs(in[1]) * per_cell[1],
                     z = std::fabs(in[2]) * per_cell[2];
        const double rate = larger(larger(sum_share * (x + y + z * std::numbers::inv_pi), larger(z, y)), x);
        return rate * rate;
    }
};

/// Plane k brings face k and the centre above it. It finishes Cz on that face, and Cx and Cy of the cell below.
template <bool with_heat>
struct AdvectionStage {
    static constexpr int inputs = with_heat ? 9 : 6, carried = with_heat ? 5 : 4, outputs = with_heat ? 4 : 3;
    CrossingRate crossing;
    double buoyancy;

    FLUMEN_KERNEL double operator()(Point point, const double* in, double* carry, double* out) const {
        const double u = in[0], v = in[1], w = in[2], omega_x = in[3], omega_y = in[4], omega_z = in[5];
        const double half_x = -0.5 * w * omega_y, half_y = 0.5 * w * omega_x;
        out[0] = carry[0] + half_x;
        out[1] = carry[1] + half_y;
        out[2] = 0.5 * ((u + carry[2]) * omega_y - (v + carry[3]) * omega_x);
        carry[0] = half_x + v * omega_z;
        carry[1] = half_y - u * omega_z;
        carry[2] = u;
        carry[3] = v;
        const double rate_squared = crossing(point, in, nullptr, nullptr);
        if constexpr (with_heat) {
            const double half = -0.5 * w * in[8];
            out[3] = carry[4] + half;
            carry[4] = half - u * in[6] - v * in[7];
            return larger(buoyancy * std::fabs(in[8]), rate_squared) + 0 * in[8];  // the last passes a NaN on
        }
        return rate_squared;
    }
};

}  // namespace detail

namespace {

Recipe advection_recipe(const Flow& flow, int k) {
    const Grid& grid = flow.grid;
    Recipe recipe{std::vector<Combination>(flow.heat.is_on ? 9 : 6)};
    auto& in = recipe.inputs;
    if (grid.all_cells().holds(k)) {
        in[0] = at(flow.u, k);
        in[1] = at(flow.v, k);
        in[5] = vorticity_z(flow, k);
        if (flow.heat.is_on) {
            in[6] = ddx(at(flow.temperature, k));
            in[7] = ddy(at(flow.temperature, k));
        }
    }
    if (grid.inner_faces().holds(k)) {
        in[2] = at(flow.w, k);
        in[3] = vorticity_x(flow, k);
        in[4] = vorticity_y(flow, k);
        if (flow.heat.is_on) in[8] = slope_at_face(grid, flow.temperature, k);
    } else if (k == 0 && flow.lesgo_compat && !flow.has_eddy_viscosity && flow.bottom.kind == WallKind::no_slip) {
        // LESGO's DNS pairs w of face 1 with the wall's vorticity. This swaps the one product for the other.
        const auto shear = [&](Field field, int axis) {
            return 2 / grid.dz * (at(field, 0) - uniform(flow.bottom.velocity[axis]));
        };
        in[2] = at(flow.w, 1);
        in[3] = 0.5 * ddy(at(flow.w, 1)) - shear(flow.v, 1) - vorticity_x(flow, 1);
        in[4] = shear(flow.u, 0) - 0.5 * ddx(at(flow.w, 1)) - vorticity_y(flow, 1);
    }
    const auto own = [&](Field field, int plane) { return grid.slab.holds(plane) ? Target{field, plane} : Target{}; };
    recipe.outputs = {own(flow.tendency[0], k - 1), own(flow.tendency[1], k - 1), own(flow.tendency[2], k)};
    if (flow.heat.is_on) recipe.outputs.push_back(own(flow.heating, k - 1));
    return recipe;
}

}  // namespace

Advection::Advection(Flow& flow)
    : flow_(flow),
      sweep_(flow.transforms.add({.planes = flow.grid.all_faces(),
                                  .below = 1,
                                  .above = 1,
                                  .padded = true,
                                  .out = flow.grid.resolved_band(),
                                  .recipe = [&flow](int k) { return advection_recipe(flow, k); }})) {
    if (flow.lesgo_compat)
        base_grid_ = &flow.transforms.add({.planes = flow.grid.all_cells(), .recipe = [&flow](int k) {
                                               return Recipe{{at(flow.u, k), at(flow.v, k), at(flow.w, k)}};
                                           }});
}

void Advection::apply() {
    const exec::Phase phase("advection");
    const detail::CrossingRate crossing{{1 / flow_.grid.dx, 1 / flow_.grid.dy, 1 / flow_.grid.dz},
                                        flow_.is_runge_kutta ? 1.0 : 0.0};
    double* peak = flow_.peak(advection_rate_squared);
    exec::fill_bytes(peak, 0, sizeof(double));
    if (base_grid_ != nullptr) run_sweep("advection.rate", *base_grid_, crossing, std::exchange(peak, nullptr));
    if (flow_.heat.is_on)
        run_sweep("advection.rows", sweep_, detail::AdvectionStage<true>{crossing, flow_.heat.buoyancy}, peak);
    else
        run_sweep("advection.rows", sweep_, detail::AdvectionStage<false>{crossing, 0}, peak);
}

}  // namespace flumen::les
