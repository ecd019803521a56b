#include "solvers/les/flow.hpp"

#include "exec/intrinsics.hpp"
#include "solvers/les/mesh/mesh_keys.hpp"

namespace flumen::les {
namespace {

using config::positive;
using config::Type;

End read_end(config::Case& settings, bool is_top, double viscosity, Role role) {
    const auto table = settings.table(is_top ? "top" : "bottom");
    End end{.is_top = is_top};
    const auto kind = table.text("kind");
    if (kind == "no_slip") {
        if (viscosity == 0) table.refuse("kind", "is no_slip, which needs fluid.viscosity");
        const auto velocity = table.numbers("velocity", 2, "for x and y");
        end.kind = WallKind::no_slip;
        end.velocity = {velocity[0], velocity[1]};
    } else if (kind != "free") {
        end.kind = WallKind::log_law;
        end.has_layer = kind == "integral";
        const bool is_its_own = role == Role::precursor && !is_top && settings.table("precursor").has("roughness");
        end.roughness = (is_its_own ? settings.table("precursor") : table).field("roughness");
    }
    return end;
}

Grid read_own_grid(config::Case& settings, Role role) {
    const Grid grid = read_grid(settings.table("mesh"));
    const auto table = settings.table("precursor");
    if (role == Role::main || !table.has("columns")) return grid;
    const auto columns = static_cast<int>(table.integer("columns"));
    require_transformable(table, "columns", 0, columns);
    return make_grid({columns, grid.ny, grid.nz}, {columns * grid.dx, grid.ly, grid.lz});
}

Scales read_scales(const config::Section& units) {
    if (!units.has("length") && !units.has("velocity") && !units.has("temperature")) return {};
    return {units.number("length"), units.number("velocity"), units.number("temperature"), true};
}

HeatModel read_heat(config::Case& settings, const Scales& scales, double viscosity, bool has_eddy_viscosity) {
    if (!settings.table("initial").has("temperature")) return {};
    const auto table = settings.table("heat");
    constexpr double prandtl_of_air = 0.71;
    const double diffusivity = table.number_or("diffusivity", viscosity / prandtl_of_air);
    HeatModel heat{.is_on = true, .diffusivity = diffusivity, .lapse_rate = table.number("lapse_rate")};
    if (has_eddy_viscosity) heat.inverse_prandtl = 1 / table.number("prandtl");
    if (table.flag("buoyant")) {
        table.set_default("gravity", fmt::format("{}", earth_gravity * scales.time() / scales.velocity));
        table.set_default("reference", fmt::format("{}", 300 / scales.temperature));
        heat.gravity = table.number("gravity");
        heat.buoyancy = heat.gravity / table.number("reference");
    }
    return heat;
}

}  // namespace

std::vector<config::Key> Flow::keys() {
    std::vector<config::Key> keys{
        {.path = "lesgo_compat",
         .type = Type::flag,
         .help = "Keep those of LESGO's defects that a step-by-step comparison with it meets. Not for production.",
         .fallback = "false"},
        {.path = "time.scheme",
         .type = Type::choice,
         .help = "Adams-Bashforth of second order, or Runge-Kutta of third, whose steps are longer.",
         .fallback = "\"ab2\"",
         .choices = {"ab2", "rk3"},
         .fixed = true},
        {.path = "precursor.columns",
         .type = Type::integer,
         .help = "Its cells along x, of the same size. Default: the case's.",
         .range = {2, 8192},
         .fixed = true},
        {.path = "precursor.roughness",
         .type = Type::field,
         .help = "z0 of its bottom. Default: the case's.",
         .unit = "length",
         .variables = {"x", "y"}},
        {.path = "units.length",
         .help = "The case's unit of length. Without [units], a case is in SI.",
         .unit = "m",
         .range = positive,
         .fixed = true},
        {.path = "units.velocity", .help = "Its unit of speed.", .unit = "m/s", .range = positive, .fixed = true},
        {.path = "units.temperature",
         .help = "Its unit of temperature.",
         .fallback = "1",
         .unit = "K",
         .range = positive,
         .fixed = true},
        {.path = "fluid.viscosity",
         .help = "Kinematic.",
         .fallback = "0",
         .unit = "length²/time",
         .range = {.least = 0}},
        {.path = "fluid.von_karman", .help = "κ of the log law.", .fallback = "0.4", .range = positive},
        {.path = "fluid.density",
         .help = "For the turbines' thrust and power.",
         .fallback = "1.225",
         .unit = "kg/m³",
         .range = positive},
        {.path = "heat.buoyant",
         .type = Type::flag,
         .help = "False makes θ a passive scalar. There is a θ if initial.temperature is given.",
         .fallback = "true"},
        {.path = "heat.gravity",
         .help = "g. Default: 9.81 m/s², in the case's units.",
         .unit = "length/time²",
         .range = positive},
        {.path = "heat.reference",
         .help = "The buoyancy is g (θ - its plane mean) over this. Default: 300 K, likewise.",
         .unit = "temperature",
         .range = positive},
        {.path = "heat.prandtl", .help = "Of the subgrid model.", .fallback = "0.4", .range = positive},
        {.path = "heat.diffusivity",
         .help = "Molecular. Default: the viscosity over 0.71, as in air.",
         .unit = "length²/time",
         .range = {.least = 0}},
        {.path = "heat.lapse_rate", .help = "∂θ/∂z at the top.", .fallback = "0", .unit = "temperature/length"},
    };
    for (const std::string end : {"bottom", "top"}) {
        std::vector<std::string> kinds{"free", "no_slip", "log_law"};
        if (end == "bottom") kinds.emplace_back("integral");
        keys.insert(keys.end(), {{.path = end + ".kind",
                                  .type = Type::choice,
                                  .help = "Free of stress, a wall that is resolved, or one that is modelled.",
                                  .fallback = end == "top" ? "\"free\"" : "\"log_law\"",
                                  .choices = kinds,
                                  .fixed = true},
                                 {.path = end + ".roughness",
                                  .type = Type::field,
                                  .help = "Of a modelled wall: z0, less than half a cell's height.",
                                  .unit = "length",
                                  .variables = {"x", "y"}},
                                 {.path = end + ".velocity",
                                  .help = "no_slip: the wall's own, along x and y.",
                                  .fallback = "[0, 0]",
                                  .unit = "length/time",
                                  .shape = config::Shape::list}});
    }
    return keys;
}

Flow::Flow(config::Case& settings, Role its_role)
    : role(its_role),
      lesgo_compat(settings.top().flag("lesgo_compat")),
      is_runge_kutta(settings.table("time").text("scheme") == "rk3"),
      scales(read_scales(settings.table("units"))),
      viscosity(settings.table("fluid").number("viscosity")),
      von_karman(settings.table("fluid").number("von_karman")),
      has_eddy_viscosity(settings.table("subgrid").text("model") != "none"),
      grid(read_own_grid(settings, role)),
      bottom(read_end(settings, false, viscosity, role)),
      top(read_end(settings, true, viscosity, role)),
      heat(read_heat(settings, scales, viscosity, has_eddy_viscosity)) {
    if (lesgo_compat && is_runge_kutta) settings.table("time").refuse("scheme", "must be ab2 with lesgo_compat");
    grid.keeps_nyquist = role == Role::main && settings.table("inflow").text("kind") != "periodic";

    u = storage.add({"u", Form::modes, Life::saved, unit("m/s")});
    v = storage.add({"v", Form::modes, Life::saved, unit("m/s")});
    w = storage.add({"w", Form::modes, Life::saved, unit("m/s")});
    pressure = storage.add({"total_pressure", Form::modes, Life::saved, unit("m2/s2")});
    for (auto& field : tendency) field = storage.add({"tendency"});
    for (const Component part : {xx, yy, zz, xy})
        stress[part] = storage.add({"stress", Form::modes, Life::stress_scratch});
    // The walls write their planes of these before the filters need their scratch.
    for (const Component part : {xz, yz}) stress[part] = storage.add({"stress"});
    if (heat.is_on) {
        temperature = storage.add({"temperature", Form::modes, Life::saved, unit("K")});
        heating = storage.add({"heating"});
        heat_flux = {storage.add({"heat_flux", Form::modes, Life::stress_scratch}),
                     storage.add({"heat_flux", Form::modes, Life::stress_scratch}), storage.add({"heat_flux"})};
    }
    if (has_eddy_viscosity) {
        eddy_viscosity = storage.add({"eddy_viscosity", Form::sites, Life::saved, unit("m2/s")});
        coefficient = storage.add({"cs2", Form::sites, Life::saved});
    }
}

std::string Flow::unit(const std::string& si) const {
    if (!scales.given) return si;
    const double speed = scales.velocity;
    const std::map<std::string, double> sizes{{"m/s", speed},
                                              {"m2/s2", speed * speed},
                                              {"m2/s", speed * scales.length},
                                              {"m/s2", speed / scales.time()},
                                              {"1/s", 1 / scales.time()},
                                              {"K", scales.temperature},
                                              {"K2", scales.temperature * scales.temperature},
                                              {"K m/s", scales.temperature * speed}};
    return fmt::format("{:.12g} {}", sizes.at(si), si);
}

double Flow::wall_distance(double z) const {
    return std::min(bottom.is_wall() ? z : exec::infinity, top.is_wall() ? grid.lz - z : exec::infinity);
}

Combination Flow::smoothed(Combination sum) const {
    for (auto& term : sum.terms)
        for (int axis = 0; axis < 3; ++axis)
            if (term.field.id == std::array{u, v, w}[axis].id && solids.planes.holds(term.plane))
                term.field = solids.smooth[axis];
    return sum;
}

void Flow::exchange_state() {
    std::vector<HaloPart> parts{{u, 2, 1}, {v, 2, 1}, {w, 1, 2}};
    if (heat.is_on) parts.push_back({temperature, 2, 1});
    storage.exchange_halos(parts);
}

}  // namespace flumen::les
