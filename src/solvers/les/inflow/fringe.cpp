#include "solvers/les/inflow/fringe.hpp"

#include "exec/for_each_in_box.hpp"
#include "exec/timers.hpp"
#include "solvers/les/kernels/run_sweep.hpp"
#include "solvers/les/mesh/mesh_keys.hpp"

namespace flumen::les {
namespace detail {

/// In: the part of (target - field) that varies over the plane. Out: the change of the field.
template <int fields, bool has_strip>
struct BlendStage {
    static constexpr int inputs = fields, carried = 0, outputs = fields;
    const double* weights;  // by site
    Strip targets;
    const int* places;

    FLUMEN_KERNEL double operator()(Point point, const double* in, double*, double* out) const {
        FLUMEN_UNROLL
        for (int n = 0; n < fields; ++n)
            out[n] = weights[point.site] * (in[n] + targets(point.k, n, has_strip ? places[point.site] : 0));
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
    std::vector<config::Key> keys{
        {.path = "inflow.kind",
         .type = Type::choice,
         .help = "What a fringe blends the flow toward: nothing; a given profile; a strip from upstream that is "
                 "moved sideways; that profile with a box of turbulence; a strip of a second domain; or a recording of "
                 "one.",
         .fallback = "\"periodic\"",
         .choices = {"periodic", "uniform", "shifted", "box", "precursor", "recorded"},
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
         .help = "uniform and box: u, or u and v.",
         .unit = "length/time",
         .shape = config::Shape::list,
         .variables = {"z", "t"}},
        {.path = "inflow.temperature",
         .type = Type::field,
         .help = "uniform and box: θ. Default: θ is not blended.",
         .unit = "temperature",
         .variables = {"z", "t"}},
        {.path = "inflow.sample_end",
         .help = "shifted and precursor: where the strip ends, as a fraction of its box.",
         .fallback = "0.625",
         .range = {0, 1}},
        {.path = "inflow.shift",
         .type = Type::integer,
         .help = "shifted and precursor: the cells by which it is moved along y."},
    };
    for (const auto& more : {box_keys(), recording_keys()}) keys.insert(keys.end(), more.begin(), more.end());
    return keys;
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

Fringe::Fringe(config::Case& settings, Flow& flow, Flow* precursor)
    : flow_(flow),
      columns_(read_fringe_columns(settings.table("inflow"), flow.grid)),
      has_precursor_(precursor != nullptr) {
    if (columns_.count == 0) return;
    const auto inflow = settings.table("inflow");
    const std::string kind = inflow.text("kind");
    const bool is_shifted = kind == "shifted", has_profile = kind == "uniform" || kind == "box";
    blends_heat_ = flow.heat.is_on && (!has_profile || inflow.has("temperature"));
    const Multiplier shift = is_shifted ? read_shift(inflow) : Multiplier{};
    if (has_profile) {
        target_ = inflow.fields("velocity");
        if (target_.empty() || target_.size() > 2) inflow.refuse("velocity", "needs u, or u and v");
        target_.resize(3);
        target_.push_back(blends_heat_ ? inflow.field("temperature") : config::Formula());
        for (const auto& formula : target_) formulas_.add(formula);
    }
    if (kind == "box") source_ = read_box(inflow, flow, formulas_);
    if (kind == "recorded") source_ = read_recording(settings, flow, columns_.count);
    if (precursor != nullptr) {
        if (precursor->grid.nx < columns_.count)
            settings.table("precursor")
                .refuse("columns", fmt::format("must be at least the fringe's {}", columns_.count));
        source_ = sample_precursor(*precursor, column_at(inflow.number("sample_end"), precursor->grid), columns_.count,
                                   inflow.has("shift") ? static_cast<int>(inflow.integer("shift") % flow.grid.ny) : 0);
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

void Fringe::start(const comm::Communicator& ranks) {
    if (sweep_ == nullptr) return;
    const Grid& grid = flow_.grid;
    std::vector<double> weights(grid.sites());
    std::vector<int> places(grid.sites());
    for (int site = 0; site < grid.sites(); ++site)
        if (const int i = grid.column_of(site); columns_.holds(i)) {
            places[site] = grid.row_of(site) * columns_.count + columns_.depth(i) - 1;
            weights[site] =
                (1 - std::cos(std::numbers::pi * std::min(columns_.depth(i), columns_.ramp) / columns_.ramp)) / 2;
        }
    weights_.upload(weights);
    places_.upload(places);
    targets_.assign_bytes(std::size_t{4} * grid.slab.count() * (source_ ? grid.ny * columns_.count : 1), 0);
    if (source_) source_->start(ranks);
}

void mix_strips(const exec::Array<double>& first, const exec::Array<double>& second, double share, const Strip& strip) {
    const double *from = first.data(), *to = second.data();
    exec::for_each("inflow.frames", static_cast<std::int64_t>(first.size()),
                   [=] FLUMEN_DEVICE(std::int64_t n) { strip.values[n] = from[n] + share * (to[n] - from[n]); });
}

void Fringe::apply(const Step& step) {
    if (sweep_ == nullptr) return;
    const exec::Phase phase("inflow");
    const Grid grid = flow_.grid;
    const Strip targets{targets_.data(), grid.slab.first, columns_.count, source_ ? grid.ny * columns_.count : 1};
    if (source_) {
        source_->fill(targets, blends_heat_ ? 4 : 3, step.time);
    } else if (!target_.empty()) {
        const exec::FormulaView formulas = formulas_.view();
        exec::for_each("inflow.targets", 4 * grid.slab.count(), [=] FLUMEN_DEVICE(int n) {
            const double variables[2] = {grid.centre_height(grid.slab.first + n / 4), step.time};
            targets.values[n] = formulas(n % 4, variables);
        });
    }
    const auto blend = [&]<int fields>() {
        if (source_)
            run_sweep("inflow.rows", *sweep_,
                      detail::BlendStage<fields, true>{weights_.data(), targets, places_.data()});
        else
            run_sweep("inflow.rows", *sweep_, detail::BlendStage<fields, false>{weights_.data(), targets, nullptr});
    };
    blends_heat_ ? blend.operator()<4>() : blend.operator()<3>();

    // The fringe has now mixed the Nyquist column into the others.
    const Vec<Modes, 4> fields{flow_.modes(flow_.u), flow_.modes(flow_.v), flow_.modes(flow_.w),
                               flow_.modes(flow_.temperature)};
    exec::for_each_in_box("inflow.trim", flow_.heat.is_on ? 4 : 3, grid.slab.count(), grid.ny,
                          [=] FLUMEN_DEVICE(int field, int plane, int row) {
                              fields[field](grid.slab.first + plane, row * grid.width() + grid.nx / 2) = {};
                          });
}

}  // namespace flumen::les
