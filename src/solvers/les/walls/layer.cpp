#include "solvers/les/walls/layer.hpp"

#include "exec/timers.hpp"
#include "solvers/les/kernels/run_sweep.hpp"
#include "solvers/les/mesh/loops.hpp"

namespace flumen::les {
namespace detail {

using Row = LayerView::Row;

/// In: u, v, w and the total pressure.
struct StaticPressureStage {
    static constexpr int inputs = 4, carried = 0, outputs = 1;

    FLUMEN_KERNEL double operator()(Point, const double* in, double*, double* out) const {
        out[0] = in[3] - 0.5 * (in[0] * in[0] + in[1] * in[1] + in[2] * in[2]);
        return 0;
    }
};

/// In: the filtered u, v and static pressure.
struct LayerFilterStage {
    static constexpr int inputs = 3, carried = 0, outputs = 0;
    LayerView layer;
    bool takes_all;

    FLUMEN_KERNEL double operator()(Point point, const double* in, double*, double*) const {
        const double weight = takes_all ? 1 : layer(Row::weight, point.site);
        for (int axis = 0; axis < 2; ++axis) {
            const double old = layer(Row::old_wind + axis, point.site) = layer(Row::wind + axis, point.site);
            layer(Row::wind + axis, point.site) = old + weight * (in[axis] - old);
        }
        layer(Row::pressure, point.site) += weight * (in[2] - layer(Row::pressure, point.site));
        return 0;
    }
};

/// One site's profile.
struct LayerFit {
    LayerView layer;
    int site;
    double height, z0, von_karman;

    FLUMEN_KERNEL double& at(int row) const { return layer(row, site); }

    /// Takes the log law where the linear term would exceed `most_linear`.
    FLUMEN_KERNEL void fit(double most_linear) const {
        const double r = z0 / height, l = -std::log(r);
        double a[2], b[2];
        for (int n = 0; n < 2; ++n) {
            a[n] = (at(Row::next_momentum + n) / height - at(Row::wind + n) * (1 - r) / 2) / (r - 1 + l * (1 + r) / 2);
            b[n] = (at(Row::wind + n) - a[n] * l) / (1 - r);
        }
        const bool is_log_law = !(larger(std::fabs(b[0]), std::fabs(b[1])) <= most_linear);
        for (int n = 0; n < 2 && is_log_law; ++n) a[n] = at(Row::wind + n) / l, b[n] = 0;

        for (int n = 0; n < 3; ++n) {
            const int i = n / 2, j = (n + 1) / 2;
            at(Row::products + n) =
                height *
                (a[i] * a[j] * ((l - 1) * (l - 1) + 1 - 2 * r) + b[i] * b[j] * (1 - r) * (1 - r) * (1 - r) / 3 -
                 (a[i] * b[j] + a[j] * b[i]) / 4 * (1 - 4 * r + 3 * r * r - 2 * l + 4 * r * l));
        }
        // The gradients at h and at z0, times those heights.
        const double top[2] = {a[0] + b[0], a[1] + b[1]}, bottom[2] = {a[0] + r * b[0], a[1] + r * b[1]};
        const double speed = std::hypot(at(Row::wind), at(Row::wind + 1));
        const double along = speed > 0 ? std::fabs(top[0] * at(Row::wind) + top[1] * at(Row::wind + 1)) / speed : 0;
        for (int n = 0; n < 2; ++n) {
            at(Row::momentum + n) = height * (b[n] * (1 - r) * (1 - r) / 2 + a[n] * (r - 1 + l));
            at(Row::stress + n) = von_karman * von_karman * std::hypot(bottom[0], bottom[1]) * bottom[n];
            at(Row::net_stress + n) = von_karman * von_karman * along * top[n] - at(Row::stress + n);
            at(Row::shear + n) = top[n] / height;
        }
    }

    FLUMEN_KERNEL double friction() const { return std::sqrt(std::hypot(at(Row::stress), at(Row::stress + 1))); }
};

FLUMEN_KERNEL LayerFit fit_at(const LayerView& layer, const Grid& grid, const Site& site,
                              const exec::FormulaView& formulas, double von_karman) {
    const double place[2] = {site.i * grid.dx, site.j * grid.dy};
    return {layer, site.index, grid.dz / 2, formulas(0, place), von_karman};
}

void start_layer(const Flow& flow, LayerView layer, exec::FormulaView formulas, double crossed) {
    const Grid grid = flow.grid;
    const double von_karman = flow.von_karman;
    const bool as_lesgo = flow.lesgo_compat;
    for_each_site("walls.layer_start", grid, {0, 1}, [=] FLUMEN_DEVICE(int, const Site& site) {
        const LayerFit here = fit_at(layer, grid, site, formulas, von_karman);
        const double unit_wind = std::log(here.height / here.z0) / von_karman;
        if (as_lesgo) here.at(Row::wind) = unit_wind, here.at(Row::wind + 1) = here.at(Row::pressure) = 0;
        here.fit(-1);
        here.at(Row::friction) = here.friction();
        here.at(Row::weight) = smaller(1.0, von_karman * crossed / (unit_wind * here.height));
        if (!as_lesgo) return;
        here.at(Row::momentum) = unit_wind * here.height;
        here.at(Row::products) = unit_wind * unit_wind * here.height;
    });
}

void advance_layer(const Flow& flow, LayerView layer, exec::FormulaView formulas, PlaneForcing forcing, double dt) {
    const Grid grid = flow.grid;
    const double von_karman = flow.von_karman, most_linear = flow.typical_speed;
    for_each_site("walls.layer_balance", grid, {0, 1}, [=] FLUMEN_DEVICE(int, const Site& site) {
        const auto slope = [&](int row, int axis) {
            const auto beside = [&](int side) {
                return layer(row, grid.site(wrapped(site.i + side * (1 - axis), grid.nx),
                                            wrapped(site.j + side * axis, grid.ny)));
            };
            return (beside(1) - beside(-1)) / (2 * (axis == 0 ? grid.dx : grid.dy));
        };
        const auto at = [&](int row) { return layer(row, site.index); };
        const double outflow = slope(Row::momentum, 0) + slope(Row::momentum + 1, 1);
        for (int n = 0; n < 2; ++n) {
            const double push = grid.dz / 2 * ((n == 0 ? forcing.x : forcing.y) - slope(Row::pressure, n)) +
                                (1 - 2 * n) * forcing.rotation * at(Row::momentum + 1 - n);
            const double advection =
                slope(Row::products + n, 0) + slope(Row::products + n + 1, 1) - at(Row::old_wind + n) * outflow;
            layer(Row::next_momentum + n, site.index) =
                at(Row::momentum + n) + dt * (push - advection + at(Row::net_stress + n));
        }
    });
    for_each_site("walls.layer_fit", grid, {0, 1}, [=] FLUMEN_DEVICE(int, const Site& site) {
        const LayerFit here = fit_at(layer, grid, site, formulas, von_karman);
        here.fit(most_linear);
        here.at(Row::friction) += here.at(Row::weight) * (here.friction() - here.at(Row::friction));
        // A layer that is calm would never see the wind rise.
        const double friction = larger(here.at(Row::friction), 0.01 * most_linear);
        here.at(Row::weight) = smaller(1.0, von_karman * friction * dt / here.height);
    });
}

}  // namespace detail

WallLayer::WallLayer(Flow& flow, Multiplier filter) : flow_(flow) {
    for (int row = 0; row < LayerView::rows; ++row)
        fields_[row] = flow.storage.add({.name = fmt::format("wall_layer_{}", row),
                                         .form = Form::sites,
                                         .life = Life::saved,
                                         .planes = Range{0, 1}});
    const Field pressure = pressure_ = flow.storage.add({.name = "wall_pressure", .planes = Range{0, 1}});
    static_pressure_ = &flow.transforms.add(
        {.planes = {0, 1}, .recipe = [&flow, pressure](int) {
             return Recipe{{at(flow.u, 0), at(flow.v, 0), 0.25 * at(flow.w, 1), at(flow.pressure, 0)}, {{pressure, 0}}};
         }});
    filter_ = &flow.transforms.add({.planes = {0, 1}, .recipe = [&flow, pressure, filter](int) {
                                        return Recipe{{filtered(filter, at(flow.u, 0)), filtered(filter, at(flow.v, 0)),
                                                       filtered(filter, at(pressure, 0))}};
                                    }});
}

LayerView WallLayer::view() const {
    LayerView layer{};
    for (int row = 0; row < LayerView::rows; ++row) layer.values[row] = flow_.sites(fields_[row]).data;
    return layer;
}

void WallLayer::start(const exec::FormulaView& formulas, double cfl) {
    if (!is_here()) return;
    run_sweep("walls.layer_filter", *filter_, detail::LayerFilterStage{view(), true});
    detail::start_layer(flow_, view(), formulas, cfl * flow_.grid.dx);
}

void WallLayer::update(const Step& step, const exec::FormulaView& formulas, const PlaneForcing& forcing) {
    elapsed += step.dt;
    if (step.number % flow_.usual_interval() != 0) return;
    const double dt = std::exchange(elapsed, 0);
    if (!is_here()) return;
    const exec::Phase phase("walls");
    run_sweep("walls.layer_pressure", *static_pressure_, detail::StaticPressureStage{});
    exec::fill_bytes(&flow_.modes(pressure_)(0, 0), 0,
                     sizeof(Complex));  // or uneven weights would turn its mean into gradients
    run_sweep("walls.layer_filter", *filter_, detail::LayerFilterStage{view(), false});
    detail::advance_layer(flow_, view(), formulas, flow_.lesgo_compat ? PlaneForcing{1, 0, 0} : forcing, dt);
}

}  // namespace flumen::les
