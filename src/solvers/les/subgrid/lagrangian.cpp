// Germano's identity, averaged along pathlines (Meneveau, Lund and Cabot 1996); with two test filters, Cs² is
// extrapolated to the grid's own scale (Bou-Zeid, Meneveau and Parlange 2005).
#include "solvers/les/inflow/fringe.hpp"
#include "solvers/les/kernels/run_sweep.hpp"
#include "solvers/les/mesh/loops.hpp"
#include "solvers/les/solid/shape.hpp"
#include "solvers/les/subgrid/dynamic.hpp"
#include "solvers/les/subgrid/pathlines.hpp"

namespace flumen::les {
namespace detail {

/// Writes L:M and M:M and, for the dynamic time scale, L:L. With one filter, β is given: it falls toward solids.
template <bool with_leonard, bool with_solids = false>
struct LocalContractionStage {
    static constexpr int inputs = Germano::inputs, carried = 0, outputs = 0;
    double scale, ratio;
    Sites lm, mm, ll;
    Sites distance{};
    Range solid_planes{};
    double width = 0;

    FLUMEN_KERNEL double operator()(Point point, const double* in, double*, double*) const {
        const Germano tensors(in, scale, ratio);
        double beta = 1;
        // Farther off, the distance is not known.
        if (with_solids && solid_planes.holds(point.k) && distance(point.k, point.site) < (Shape::reach - 0.5) * width)
            beta -= 0.65 * std::exp(-0.7 * larger(0.0, distance(point.k, point.site)) / width);
        double m[6];
        FLUMEN_UNROLL
        for (int part = 0; part < 6; ++part) m[part] = tensors.resolved[part] - beta * tensors.filtered[part];
        lm(point.k, point.site) = contraction(tensors.leonard, m);
        mm(point.k, point.site) = contraction(m, m);
        if constexpr (with_leonard) ll(point.k, point.site) = contraction(tensors.leonard, tensors.leonard);
        return 0;
    }
};

/// The fields are L:M and M:M of each scale; then, for the dynamic time scale, the error e = |L - Cs² M|² and the
/// averages of its square and of its rate's square. `averages` hold the new contractions on entry.
template <int scales, bool has_dynamic_time>
struct Relaxation {
    static constexpr double floor = scales == 1 ? 1e-32 : 1e-24;
    static constexpr double first_coefficient = scales == 1 ? 0.025 : 0.03;
    static constexpr int error = 2 * scales, count = error + (has_dynamic_time ? 3 : 0);

    Vec<Sites, count> averages, moved;
    Sites coefficient, strain_squared;
    FringeColumns fringe;
    double width, elapsed;
    double unit, time_unit;     // a speed to the fourth, and a time, in which the floor and the first values are given
    int free_bottom, free_top;  // their faces, or -1
    bool is_first;

    FLUMEN_KERNEL void operator()(int k, const Site& site) const {
        const int n = site.index;
        const double weight_of_time = has_dynamic_time ? relax_error(k, n) : 0;
        // The blend makes no turbulence of its own, so nothing is learnt in the fringe.
        const double kept = fringe.holds(site.i) ? 0 : 1;
        const double least_mm = (fringe.count > 0 ? 0.2 * width * width : 0) * strain_squared(k, n);
        double ratios[scales];
        FLUMEN_UNROLL
        for (int scale = 0; scale < scales; ++scale) {
            const double lm = averages[2 * scale](k, n), mm = averages[2 * scale + 1](k, n);
            const double moved_lm = moved[2 * scale](k, n), moved_mm = moved[2 * scale + 1](k, n);
            const double old_lm = kept * (is_first ? first_coefficient * mm : moved_lm),
                         old_mm = is_first ? mm : moved_mm;
            // T = 1.5 Δ (J_LM J_MM)^(-1/8)
            const double progress =
                elapsed / (1.5 * width) * std::sqrt(std::sqrt(std::sqrt(larger(old_lm * old_mm, floor * unit * unit))));
            const double weight = has_dynamic_time ? weight_of_time : progress / (1 + progress);
            const double new_lm = larger(floor * unit, weight * kept * lm + (1 - weight) * old_lm);
            const double new_mm = weight * larger(mm, least_mm) + (1 - weight) * old_mm;
            averages[2 * scale](k, n) = new_lm;
            averages[2 * scale + 1](k, n) = new_mm;
            ratios[scale] = larger(double{floor}, new_lm / (new_mm + floor * unit));
        }
        const double beta = larger(ratios[scales - 1] / ratios[0], 0.125);
        coefficient(k, n) = larger(double{floor}, ratios[0] / (k == free_bottom || k == free_top ? 1 : beta));
    }

    /// Returns the weight of the new values, from T = 4π √(avg e² / avg ė²).
    FLUMEN_KERNEL double relax_error(int k, int n) const {
        if constexpr (has_dynamic_time) {
            const double c = coefficient(k, n);
            const double now = averages[error](k, n) - c * (2 * averages[0](k, n) - c * averages[1](k, n));
            const double before = is_first ? 0.1 * unit : moved[error](k, n);
            const double squares = is_first ? 10 * unit * unit : moved[error + 1](k, n),
                         rates = is_first ? 1e4 * unit * unit / (time_unit * time_unit) : moved[error + 2](k, n);
            const double progress = elapsed / (4 * std::numbers::pi) * std::sqrt(rates / larger(squares, 1e-300));
            const double weight = progress / (1 + progress), rate = (now - before) / elapsed;
            averages[error](k, n) = now;
            averages[error + 1](k, n) = weight * now * now + (1 - weight) * squares;
            averages[error + 2](k, n) = weight * rate * rate + (1 - weight) * rates;
            return weight;
        }
        return 0;
    }
};

}  // namespace detail

namespace {

template <int scales>
class Lagrangian : public DynamicModel {
public:
    Lagrangian(config::Case& settings, Flow& flow, const Walls& walls)
        : DynamicModel(settings, flow, walls, scales, field_count(settings)),
          fringe_(read_fringe_columns(settings.table("inflow"), flow.grid)) {
        for (int n = 0; n < field_count(settings); ++n) {
            constexpr std::array contractions{"lm", "mm", "qn", "nn"};
            constexpr std::array errors{"error", "error_squared", "error_rate_squared"};
            const std::string name = n < 2 * scales ? contractions.at(n) : errors.at(n - 2 * scales);
            averages_.push_back(flow.storage.add({"lagrangian_" + name, Form::sites, Life::saved}));
        }
        for (int scale = 0; scale < scales; ++scale) tests_[scale] = &add_test(scale, {}, {});
    }

    void check_update(double vertical_speed) const override {
        if (const double cells = vertical_speed * last_elapsed_ / flow_.grid.dz; cells > halo_depth)
            throw RunError(
                "fluid rose or fell by {:.3g} cells between two updates of the Lagrangian model, which follows {} at "
                "most. "
                "Take a smaller subgrid.interval or a shorter step.",
                cells, halo_depth);
    }

    void save(std::map<std::string, double>& numbers) const override {
        DynamicModel::save(numbers);
        numbers["subgrid.has_averages"] = has_averages_ ? 1 : 0;
    }

    void load(const std::map<std::string, double>& numbers) override {
        DynamicModel::load(numbers);
        has_averages_ = numbers.at("subgrid.has_averages") != 0;
    }

    void inherit(const io::CheckpointReader& checkpoint, bool same_grid) override {
        DynamicModel::inherit(checkpoint, same_grid);
        has_averages_ =
            same_grid &&
            std::ranges::all_of(averages_, [&](Field field) { return flow_.storage.load(checkpoint, field); }) &&
            checkpoint.number(flow_.storage.prefix_in(checkpoint) + "subgrid.has_averages") != 0;
    }

private:
    static int field_count(config::Case& settings) {
        return 2 * scales + (settings.table("subgrid").flag("dynamic_time_scale") ? 3 : 0);
    }

    std::vector<HaloPart> renew(double elapsed) override {
        last_elapsed_ = elapsed;
        if (has_averages_)
            follow_pathlines(flow_, averages_, scratch_, elapsed, {scales == 2, scales == 1 && flow_.lesgo_compat});
        averages_.size() > 2 * scales ? relax<true>(elapsed) : relax<false>(elapsed);
        has_averages_ = true;
        std::vector<HaloPart> halos;
        halos.reserve(averages_.size());
        for (const Field field : averages_) halos.push_back({field, halo_depth, halo_depth});
        return halos;
    }

    template <bool has_dynamic_time>
    void relax(double elapsed) {
        const double width = length(0);
        detail::Relaxation<scales, has_dynamic_time> relaxation{
            {},
            {},
            flow_.sites(flow_.coefficient),
            flow_.sites(flow_.eddy_viscosity),
            fringe_,
            width,
            elapsed,
            std::pow(flow_.typical_speed, 4),
            flow_.scales.given ? 1 : flow_.grid.lz / flow_.typical_speed,
            flow_.bottom.is_wall() ? -1 : 0,
            flow_.top.is_wall() ? -1 : flow_.grid.nz,
            !has_averages_};
        for (int n = 0; n < relaxation.count; ++n) {
            relaxation.averages[n] = flow_.sites(averages_[n]);
            relaxation.moved[n] = flow_.sites(scratch_[n]);
        }
        const auto& fields = relaxation.averages;
        const auto contract = [&]<bool with_solids>() {
            run_sweep(
                "subgrid.test", *tests_[0],
                detail::LocalContractionStage<has_dynamic_time, with_solids>{
                    2 * width * width, ratio_of(0), fields[0], fields[1], fields[has_dynamic_time ? 2 * scales : 0],
                    flow_.sites(flow_.solids.distance[1]), flow_.solids.planes, width});
        };
        flow_.solids.drag ? contract.template operator()<scales == 1>() : contract.template operator()<false>();
        if constexpr (scales == 2)
            run_sweep("subgrid.wide_test", *tests_[1],
                      detail::LocalContractionStage<false>{2 * width * width, ratio_of(1), fields[2], fields[3], {}});
        for_each_site("subgrid.relax", flow_.grid, flow_.grid.own_planes(), relaxation);
    }

    FringeColumns fringe_;
    std::vector<Field> averages_;
    std::array<const Sweep*, scales> tests_{};
    bool has_averages_ = false;
    double last_elapsed_ = 0;
};

const SubgridModels::Entry<Lagrangian<1>> lagrangian{
    "lagrangian",
    {{.path = "subgrid.dynamic_time_scale",
      .type = config::Type::flag,
      .help = "Lagrangian models: take the time of averaging from how fast the error of Germano's identity changes.",
      .fallback = "false",
      .fixed = true}}};
const SubgridModels::Entry<Lagrangian<2>> lagrangian_scale_dependent{"lagrangian_scale_dependent"};

}  // namespace
}  // namespace flumen::les
