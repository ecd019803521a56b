// Germano's identity, fitted over each plane (Lilly 1992). With two test filters it also gives β, the ratio of Cs² at
// one scale to that at the next finer (Porté-Agel, Meneveau and Parlange 2000).
#include "solvers/les/kernels/run_sweep.hpp"
#include "solvers/les/mesh/loops.hpp"
#include "solvers/les/subgrid/dynamic.hpp"
#include "solvers/les/subgrid/quintic.hpp"

namespace flumen::les {
namespace detail {

/// With M = A - β B. The sweep keeps the mean mode of each.
struct ContractionStage {
    static constexpr int inputs = Germano::inputs, carried = 0, outputs = 5;
    double scale, ratio;

    FLUMEN_KERNEL double operator()(Point, const double* in, double*, double* out) const {
        const Germano tensors(in, scale, ratio);
        out[0] = contraction(tensors.leonard, tensors.resolved);
        out[1] = contraction(tensors.leonard, tensors.filtered);
        out[2] = contraction(tensors.resolved, tensors.resolved);
        out[3] = 2 * contraction(tensors.resolved, tensors.filtered);
        out[4] = contraction(tensors.filtered, tensors.filtered);
        return 0;
    }
};

/// L:M = la - β lb, and M:M = aa - β ab + β² bb.
struct PlaneSums {
    double la, lb, aa, ab, bb;
};

/// Of L:M N:N - Q:N M:M, where the wider filter's Q and N take β².
FLUMEN_INLINE Quintic scale_polynomial(const PlaneSums& a, const PlaneSums& b) {
    return {a.la * b.aa - b.la * a.aa, b.la * a.ab - a.lb * b.aa, b.lb * a.aa - a.la * b.ab - b.la * a.bb,
            a.lb * b.ab - b.lb * a.ab, a.la * b.bb + b.lb * a.bb, -a.lb * b.bb};
}

void fit_planes(const Flow& flow, const std::vector<Field>& fields, Sites fitted) {
    Vec<Modes, 10> means{};
    for (std::size_t n = 0; n < fields.size(); ++n) means[static_cast<int>(n)] = flow.modes(fields[n]);
    const bool has_two_scales = fields.size() == 10, as_lesgo = flow.lesgo_compat;
    const Range planes = flow.grid.own_planes();
    exec::for_each("subgrid.fit", planes.count(), [=] FLUMEN_DEVICE(int plane) {
        const int k = planes.first + plane;
        const auto sums_from = [&](int n) {
            return PlaneSums{means[n](k, 0).re, means[n + 1](k, 0).re, means[n + 2](k, 0).re, means[n + 3](k, 0).re,
                             means[n + 4](k, 0).re};
        };
        const PlaneSums sums = sums_from(0);
        double beta = 1;
        if (has_two_scales) {
            const Quintic polynomial = scale_polynomial(sums, sums_from(5));
            beta = as_lesgo ? root_by_newton(polynomial) : largest_positive_root(polynomial, 1e3, 1);
        }
        const double mm = sums.aa - beta * (sums.ab - beta * sums.bb);
        fitted(k, 0) = mm > 0 ? larger(0.0, (sums.la - beta * sums.lb) / mm) : 0;
    });
    const Sites coefficient = flow.sites(flow.coefficient);
    for_each_site("subgrid.spread", flow.grid, planes,
                  [=] FLUMEN_DEVICE(int k, const Site& site) { coefficient(k, site.index) = fitted(k, 0); });
}

}  // namespace detail

namespace {

template <int scales>
class PlaneAveraged : public DynamicModel {
public:
    PlaneAveraged(config::Case& settings, Flow& flow, const Walls& walls)
        : DynamicModel(settings, flow, walls, scales, 0),
          fitted_(flow.storage.add({.name = "fitted", .form = Form::numbers, .numbers = 1})) {
        constexpr Band mean{1, 1};
        for (int scale = 0; scale < scales; ++scale) {
            for (int n = 0; n < 5; ++n) sums_.push_back(flow.storage.add({.name = "plane_sum", .band = mean}));
            tests_[scale] = &add_test(scale, {sums_.end() - 5, sums_.end()}, mean);
        }
        // LESGO forms the wider filter's <uu> from velocities that the narrower has already filtered.
        if (scales == 2 && flow.lesgo_compat) refiltered_ = &add_products(filters_[0].multiplier);
    }

private:
    std::vector<HaloPart> renew(double) override {
        const double scale = 2 * length(0) * length(0);
        for (int n = 0; n < scales; ++n) {
            if (n == 1 && refiltered_ != nullptr) find_products(*refiltered_);
            run_sweep("subgrid.test", *tests_[n], detail::ContractionStage{scale, ratio_of(n)});
        }
        detail::fit_planes(flow_, sums_, flow_.sites(fitted_));
        return {};
    }

    Field fitted_;
    std::vector<Field> sums_;
    std::array<const Sweep*, scales> tests_{};
    const Sweep* refiltered_ = nullptr;
};

const SubgridModels::Entry<PlaneAveraged<1>> dynamic{"dynamic", DynamicModel::keys()};
const SubgridModels::Entry<PlaneAveraged<2>> scale_dependent{"scale_dependent"};

}  // namespace
}  // namespace flumen::les
