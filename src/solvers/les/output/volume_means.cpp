#include "solvers/les/output/volume_means.hpp"

#include "solvers/les/kernels/run_sweep.hpp"
#include "solvers/les/mesh/loops.hpp"
#include "solvers/les/momentum/gradients.hpp"

namespace flumen::les {
namespace detail {

/// In: u, v, w, the total pressure, ω, τ and perhaps θ. It sums the first 13, with the static pressure; then uu; then
/// θ, and its products with u, v, w and itself.
template <bool with_heat>
struct MeanStage {
    static constexpr int inputs = with_heat ? 14 : 13, carried = 0, outputs = 0;
    Vec<Sites, 24> sums;
    double weight;

    FLUMEN_KERNEL double operator()(Point point, const double* in, double*, double*) const {
        double terms[24];
        FLUMEN_UNROLL
        for (int n = 0; n < 13; ++n) terms[n] = in[n];
        outer_square(in, terms + 13);
        terms[3] -= (terms[13 + xx] + terms[13 + yy] + terms[13 + zz]) / 2;
        if constexpr (with_heat) {
            terms[19] = in[13];
            FLUMEN_UNROLL
            for (int n = 0; n < 4; ++n) terms[20 + n] = in[n < 3 ? n : 13] * in[13];
        }
        FLUMEN_UNROLL
        for (int n = 0; n < (with_heat ? 24 : 19); ++n) sums[n](point.k, point.site) += weight * terms[n];
        return 0;
    }
};

}  // namespace detail

namespace {

Recipe mean_recipe(const Flow& flow, int k) {
    // Beside an end the vorticity is that of the one inner face.
    const int lower = std::max(k, 1), upper = std::min(k + 1, flow.grid.nz - 1);
    Recipe recipe{{at(flow.u, k), at(flow.v, k), mean_at_centre(flow.w, k), at(flow.pressure, k),
                   0.5 * (vorticity_x(flow, lower) + vorticity_x(flow, upper)),
                   0.5 * (vorticity_y(flow, lower) + vorticity_y(flow, upper)), vorticity_z(flow, k)}};
    for (int part = 0; part < 6; ++part)
        recipe.inputs.push_back(part < xz ? at(flow.stress[part], k) : mean_at_centre(flow.stress[part], k));
    if (flow.heat.is_on) recipe.inputs.push_back(at(flow.temperature, k));
    return recipe;
}

}  // namespace

Field VolumeMeans::add_mean(const std::string& name, const std::string& unit) {
    const Field sum = flow_.storage.add({.name = "sum_" + name, .form = Form::sites, .life = Life::saved});
    quantities_.push_back({{"mean_" + name, unit.empty() ? "1" : flow_.unit(unit)}, {{1, {sum}}}, true});
    return sum;
}

VolumeMeans::VolumeMeans(Flow& flow, const Turbines& turbines)
    : flow_(flow),
      sweep_(&flow.transforms.add(
          {.planes = flow.grid.all_cells(), .recipe = [&flow](int k) { return mean_recipe(flow, k); }})) {
    for (const char* name : {"u", "v", "w"}) swept_.push_back(add_mean(name, "m/s"));
    swept_.push_back(add_mean("pressure", "m2/s2"));
    for (const char* name : {"vorticity_x", "vorticity_y", "vorticity_z"}) swept_.push_back(add_mean(name, "1/s"));
    for (const char* name : {"tau_xx", "tau_yy", "tau_zz", "tau_xy", "tau_xz", "tau_yz"})
        swept_.push_back(add_mean(name, "m2/s2"));
    const auto add_covariance = [&](const char* name, const char* unit, int a, int b) {
        swept_.push_back(add_mean(name, unit));
        quantities_.back().terms.push_back({-1, {swept_[a]}, {swept_[b]}});
    };
    add_covariance("uu", "m2/s2", 0, 0);
    add_covariance("vv", "m2/s2", 1, 1);
    add_covariance("ww", "m2/s2", 2, 2);
    add_covariance("uv", "m2/s2", 0, 1);
    add_covariance("uw", "m2/s2", 0, 2);
    add_covariance("vw", "m2/s2", 1, 2);
    if (flow.heat.is_on) {
        swept_.push_back(add_mean("temperature", "K"));
        add_covariance("ut", "K m/s", 0, 19);
        add_covariance("vt", "K m/s", 1, 19);
        add_covariance("wt", "K m/s", 2, 19);
        add_covariance("tt", "K2", 19, 19);
    }
    if (flow.has_eddy_viscosity) site_sums_.push_back({flow.coefficient, add_mean("cs2_face", "")});
    for (int axis = 0; axis < 3 && turbines.force(axis); ++axis) {
        const Field force = turbines.force(axis);
        site_sums_.push_back({force, add_mean(std::array{"force_x", "force_y", "force_z_face"}[axis], "m/s2")});
    }
    for (int axis = 0; axis < 3 && flow.solids.drag; ++axis)
        site_sums_.push_back(
            {flow.solids.force[axis],
             add_mean(std::array{"solid_force_x", "solid_force_y", "solid_force_z_face"}[axis], "m/s2")});
}

void VolumeMeans::add(double weight) const {
    Vec<Sites, 24> sums{};
    for (int n = 0; n < std::ssize(swept_); ++n) sums[n] = flow_.sites(swept_[n]);
    if (flow_.heat.is_on)
        run_sweep("averages.volume", *sweep_, detail::MeanStage<true>{sums, weight});
    else
        run_sweep("averages.volume", *sweep_, detail::MeanStage<false>{sums, weight});
    for (const auto& fields : site_sums_) {
        const Sites from = flow_.sites(fields.from), sum = flow_.sites(fields.sum);
        for_each_site(
            "averages.sites", flow_.grid, flow_.storage.own_planes(fields.from),
            [=] FLUMEN_DEVICE(int k, const Site& site) { sum(k, site.index) += weight * from(k, site.index); });
    }
}

void VolumeMeans::clear() const {
    for (const auto& quantity : quantities_) flow_.storage.clear(quantity.terms.front().first.field);
}

}  // namespace flumen::les
