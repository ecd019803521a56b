#include "solvers/les/inflow/fringe.hpp"

#include "exec/for_each_in_box.hpp"
#include "exec/timers.hpp"
#include "solvers/les/kernels/run_sweep.hpp"
#include "solvers/les/mesh/mesh_keys.hpp"

namespace flumen::les {
namespace detail {

/// In: the part of (target - field) that varies over the plane. Out: the change of the field.
template <int fields>
struct BlendStage {
    static constexpr int inputs = fields, carried = 0, outputs = fields;
    const double* weights;  // by site
    const double* targets;

    FLUMEN_KERNEL double operator()(Point point, const double* in, double*, double* out) const {
        FLUMEN_UNROLL
        for (int n = 0; n < fields; ++n) out[n] = weights[point.site] * (in[n] + targets[4 * point.k + n]);
        return 0;
    }
};

}  // namespace detail

namespace {

/// The column at or before a fraction of the box, which rounding must not move off a whole number.
int column_at(double fraction, const Grid& grid) { return static_cast<int>(std::floor(fraction * grid.nx + 1e-9)); }

}  // namespace

std::vector<config::Key> Fringe::keys() {
    using config::Type;
    return {
        {.path = "inflow.kind",
         .type = Type::choice,
         .help = "What a fringe blends the flow toward: nothing, a given profile, or a strip from upstream that is "
                 "moved sideways.",
         .fallback = "\"periodic\"",
         .choices = {"periodic", "uniform", "shifted"},
         .fixed = true},
        {.path = "inflow.end",
         .help = "Where the fringe ends, as a fraction of the box along x.",
         .fallback = "1",
         .range = {0, 1}},
        {.path = "inflow.length",
         .help = "Likewise. Its last quarter is the inflow itself.",
         .fallback = "0.125",
         .range = {0, 0.9, true}},
        {.path = "inflow.velocity",
         .type = Type::field,
         .help = "uniform: u, or u and v.",
         .unit = "length/time",
         .shape = config::Shape::list,
         .variables = {"z", "t"}},
        {.path = "inflow.temperature",
         .type = Type::field,
         .help = "uniform: θ. Default: θ is not blended.",
         .unit = "temperature",
         .variables = {"z", "t"}},
        {.path = "inflow.sample_end",
         .help = "shifted: where the strip ends, as a fraction of the box.",
         .fallback = "0.625",
         .range = {0, 1}},
        {.path = "inflow.shift", .type = Type::integer, .help = "shifted: the cells by which it is moved along y."},
    };
}

FringeColumns read_fringe_columns(const config::Section& inflow, const Grid& grid) {
    if (!grid.keeps_nyquist) return {};
    const double end = inflow.number("end"), length = inflow.number("length");
    const int start = column_at(end - length, grid);
    const FringeColumns columns{grid.nx, wrapped(start, grid.nx), column_at(end, grid) - start,
                                column_at(end - length / 4, grid) - start};
    if (columns.ramp < 1) inflow.refuse("length", fmt::format("is too short for {} cells along x", grid.nx));
    return columns;
}

/// A shift is a phase, so the strip less the fringe is the field times a multiplier.
Multiplier Fringe::read_shift(const config::Section& inflow) {
    const Grid& grid = flow_.grid;
    const int columns = columns_.start - column_at(inflow.number("sample_end") - inflow.number("length"), grid);
    const double along = columns * grid.dx, across = static_cast<double>(inflow.integer("shift") % grid.ny) * grid.dy;
    return flow_.transforms.add_multiplier([=](double kx, double ky) {
        return Complex{std::cos(kx * along + ky * across) - 1, -std::sin(kx * along + ky * across)};
    });
}

Fringe::Fringe(config::Case& settings, Flow& flow)
    : flow_(flow), columns_(read_fringe_columns(settings.table("inflow"), flow.grid)) {
    if (columns_.count == 0) return;
    const auto inflow = settings.table("inflow");
    const bool is_shifted = inflow.text("kind") == "shifted";
    blends_heat_ = flow.heat.is_on && (is_shifted || inflow.has("temperature"));
    const Multiplier shift = is_shifted ? read_shift(inflow) : Multiplier{};
    if (!is_shifted) {
        target_ = inflow.fields("velocity");
        if (target_.empty() || target_.size() > 2) inflow.refuse("velocity", "needs u, or u and v");
        target_.resize(3);
        target_.push_back(blends_heat_ ? inflow.field("temperature") : config::Formula());
        for (const auto& formula : target_) formulas_.add(formula);
    }
    sweep_ = &flow.transforms.add(
        {.planes = flow.grid.all_cells(), .in = flow.grid.stored_band(), .recipe = [=, this, &flow](int k) {
             Recipe recipe;
             for (const Field field : {flow.u, flow.v, flow.w, blends_heat_ ? flow.temperature : Field{}}) {
                 if (!field) continue;
                 recipe.inputs.push_back(is_shifted ? filtered(shift, at(field, k)) : -1.0 * at(field, k));
                 recipe.outputs.push_back(field.id == flow.w.id && k == 0 ? Target{} : Target{field, k, true});
             }
             return recipe;
         }});
}

double Fringe::crossing_rate(double time) const {
    const double variables[2] = {flow_.grid.centre_height(flow_.grid.nz - 1), time};
    return target_.empty() ? 0 : std::fabs(target_[0](variables)) / flow_.grid.dx;
}

void Fringe::start() {
    if (sweep_ == nullptr) return;
    const Grid& grid = flow_.grid;
    std::vector<double> weights(grid.sites());
    for (int site = 0; site < grid.sites(); ++site)
        if (const int i = grid.column_of(site); columns_.holds(i))
            weights[site] =
                (1 - std::cos(std::numbers::pi * std::min(columns_.depth(i), columns_.ramp) / columns_.ramp)) / 2;
    weights_.upload(weights);
    targets_.assign_bytes(std::size_t{4} * grid.nz, 0);
}

void Fringe::apply(const Step& step) {
    if (sweep_ == nullptr) return;
    const exec::Phase phase("inflow");
    const Grid grid = flow_.grid;
    double* targets = targets_.data();
    if (!target_.empty()) {
        const exec::FormulaView formulas = formulas_.view();
        exec::for_each("inflow.targets", 4 * grid.nz, [=] FLUMEN_DEVICE(int n) {
            const double variables[2] = {grid.centre_height(n / 4), step.time};
            targets[n] = formulas(n % 4, variables);
        });
    }
    if (blends_heat_)
        run_sweep("inflow.rows", *sweep_, detail::BlendStage<4>{weights_.data(), targets});
    else
        run_sweep("inflow.rows", *sweep_, detail::BlendStage<3>{weights_.data(), targets});

    // The fringe has now mixed the Nyquist column into the others.
    const Vec<Modes, 4> fields{flow_.modes(flow_.u), flow_.modes(flow_.v), flow_.modes(flow_.w),
                               flow_.modes(flow_.temperature)};
    exec::for_each_in_box("inflow.trim", flow_.heat.is_on ? 4 : 3, grid.slab.count(), grid.ny,
                          [=] FLUMEN_DEVICE(int field, int plane, int row) {
                              fields[field](grid.slab.first + plane, row * grid.width() + grid.nx / 2) = {};
                          });
}

}  // namespace flumen::les
