#include "solvers/les/forcing/body.hpp"

#include "exec/timers.hpp"
#include "solvers/les/kernels/run_sweep.hpp"
#include "solvers/les/mesh/mesh_keys.hpp"
#include "solvers/les/mesh/noise.hpp"

namespace flumen::les {
namespace detail {

/// In: u, v, w and θ. Out: at centres the forces along x and y and the heating; on faces the force along z.
template <bool on_faces>
struct FormulaStage {
    static constexpr int inputs = 4, carried = 0, outputs = on_faces ? 1 : 3;
    Grid grid;
    exec::FormulaView formulas;
    double time;

    FLUMEN_KERNEL double operator()(Point point, const double* in, double*, double* out) const {
        const double variables[8] = {grid.column_of(point.site) * grid.dx,
                                     grid.row_of(point.site) * grid.dy,
                                     on_faces ? point.k * grid.dz : grid.centre_height(point.k),
                                     time,
                                     in[0],
                                     in[1],
                                     in[2],
                                     in[3]};
        for (int n = 0; n < outputs; ++n) out[n] = formulas(on_faces ? 2 : (n < 2 ? n : 3), variables);
        return 0;
    }
};

struct KickStage {
    static constexpr int inputs = 0, carried = 0, outputs = 2;
    Grid grid;
    double rms;
    std::uint64_t step;

    FLUMEN_KERNEL double operator()(Point point, const double*, double*, double* out) const {
        for (int n = 0; n < 2; ++n)
            out[n] =
                rms * cell_noise(grid, grid.column_of(point.site), grid.row_of(point.site), point.k, ~(2 * step + n));
        return 0;
    }
};

}  // namespace detail

std::vector<config::Key> BodyForcing::keys() {
    using config::Type;
    const std::vector<std::string> variables{"x", "y", "z", "t", "u", "v", "w", "theta"};
    return {{.path = "forcing.body",
             .type = Type::field,
             .help = "A force on unit mass, along x, y and z, such as a canopy's drag.",
             .unit = "length/time²",
             .shape = config::Shape::list,
             .variables = variables},
            {.path = "forcing.random",
             .help = "The rms of a force on v and w that is drawn anew at each site and step.",
             .unit = "length/time²",
             .range = config::positive},
            {.path = "forcing.random_last_step",
             .type = Type::integer,
             .help = "After it, counted from the cold start, there is none.",
             .fallback = "20000",
             .range = {.least = 0}},
            {.path = "heat.source",
             .type = Type::field,
             .help = "Adds to ∂θ/∂t.",
             .unit = "temperature/time",
             .variables = variables}};
}

BodyForcing::BodyForcing(config::Case& settings, Flow& flow) : flow_(flow) {
    const auto table = settings.table("forcing");
    const Grid& grid = flow.grid;
    if (table.has("random")) {
        random_ = table.number("random");
        random_last_step_ = table.integer("random_last_step");
        kicks_ =
            &flow.transforms.add({.planes = grid.all_cells(), .recipe = [&flow](int k) {
                                      return Recipe{{}, {{flow.tendency[1], k, true}, {flow.tendency[2], k, true}}};
                                  }});
    }
    const bool has_source = flow.heat.is_on && settings.table("heat").has("source");
    if (!table.has("body") && !has_source) return;
    auto formulas = table.has("body") ? table.fields("body", 3, "for x, y and z") : std::vector<config::Formula>(3);
    for (const auto& formula : formulas) {
        if (formula.variables_used() == 8 && !flow.heat.is_on)
            table.refuse("body", "uses theta, but the case gives no initial.temperature");
        formulas_.add(formula);
    }
    formulas_.add(has_source ? settings.table("heat").field("source") : config::Formula());

    centres_ = &flow.transforms.add(
        {.planes = grid.all_cells(), .recipe = [&flow](int k) {
             return Recipe{{at(flow.u, k), at(flow.v, k), mean_at_centre(flow.w, k), at(flow.temperature, k)},
                           {{flow.tendency[0], k, true}, {flow.tendency[1], k, true}, {flow.heating, k, true}}};
         }});
    if (formulas[2].variables_used() == 0 && formulas[2]() == 0) return;
    faces_ = &flow.transforms.add({.planes = grid.inner_faces(), .recipe = [&flow](int k) {
                                       return Recipe{{mean_at_face(flow.u, k), mean_at_face(flow.v, k), at(flow.w, k),
                                                      mean_at_face(flow.temperature, k)},
                                                     {{flow.tendency[2], k, true}}};
                                   }});
}

void BodyForcing::apply(const Step& step) const {
    const bool kicks = kicks_ != nullptr && step.age <= random_last_step_;
    if (!kicks && centres_ == nullptr) return;
    const exec::Phase phase("forcing");
    const double time = flow_.forcing_time(step);
    if (kicks)
        run_sweep("forcing.random", *kicks_,
                  detail::KickStage{flow_.grid, random_, static_cast<std::uint64_t>(step.age)});
    if (centres_ != nullptr)
        run_sweep("forcing.centres", *centres_, detail::FormulaStage<false>{flow_.grid, formulas_.view(), time});
    if (faces_ != nullptr)
        run_sweep("forcing.faces", *faces_, detail::FormulaStage<true>{flow_.grid, formulas_.view(), time});
}

double BodyForcing::strength(double time) const {
    double largest = random_;
    for (int n = 0; n < 8 && centres_ != nullptr; ++n) {
        const double along = (n + 0.4) / 8;
        const double variables[8] = {along * flow_.grid.lx, along * flow_.grid.ly, along * flow_.grid.lz, time};
        for (int axis = 0; axis < 3; ++axis)
            largest = std::fmax(largest, std::fabs(formulas_.host_view()(axis, variables)));
    }
    return largest;
}

}  // namespace flumen::les
