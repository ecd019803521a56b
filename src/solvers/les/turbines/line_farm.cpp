#include "solvers/les/turbines/line_farm.hpp"

#include "config/text.hpp"

namespace flumen::les {
namespace {

constexpr std::size_t most_points = 10'000'000;

/// What the turbines of a group share.
LineTurbine read_shared(const config::Section& group, const Rotor& rotor, const Flow& flow) {
    const Grid& grid = flow.grid;
    const double cell = flow.scales.length * std::max({grid.dx, grid.dy, grid.dz});
    LineTurbine turbine{};
    turbine.rotor = rotor;
    group.set_default("width", fmt::format("{}", 2 * cell));
    turbine.width = group.number("width");
    // The grid's sum of a narrower Gaussian depends on where it stands by several percent.
    const auto require_resolved = [&](const char* key, double width) {
        if (width < 0.6 * cell)
            group.refuse(
                key, fmt::format("must be at least 0.6 of a cell's longest edge, {:.4g} m; two edges are usual", cell));
    };
    require_resolved("width", turbine.width);
    turbine.points = static_cast<int>(group.integer("points"));
    turbine.sectors = static_cast<int>(group.integer("sectors"));
    if (turbine.sectors > 1) turbine.sector_step = degree * group.number("sector_angle") / turbine.sectors;
    turbine.spin = group.flag("clockwise") ? 1 : -1;
    turbine.samples_with_kernel = group.text("sampling") == "kernel";
    turbine.interval = static_cast<int>(group.integer("interval"));
    if (rotor.speed_control == SpeedControl::tip_speed_ratio) turbine.tip_speed_ratio = group.number("tip_speed_ratio");
    if (group.flag("tip_correction")) turbine.optimal_width = group.number("optimal_width");
    turbine.nacelle_drag = group.number("nacelle_drag");
    turbine.nacelle_width =
        turbine.nacelle_drag > 0 && group.has("nacelle_width") ? group.number("nacelle_width") : turbine.width;
    require_resolved("nacelle_width", turbine.nacelle_width);
    if (turbine.nacelle_drag * std::pow(rotor.hub_radius / turbine.nacelle_width, 2) >= 2)
        group.refuse("nacelle_drag", "is too large for so narrow a kernel; raise nacelle_width");
    return turbine;
}

}  // namespace

std::vector<config::Key> LineFarm::keys() {
    using config::positive;
    using config::Shape;
    using config::Type;
    auto keys = placement_keys("lines", "m", "that of the tower's base");
    keys.insert(
        keys.end(),
        {
            {.path = "lines.rotor",
             .type = Type::name,
             .help = "The name of a [[rotor]].",
             .required = true,
             .fixed = true},
            {.path = "lines.width",
             .help = "ε of the kernel exp(-r²/ε²). Default: twice a cell's longest edge.",
             .unit = "m",
             .range = positive},
            {.path = "lines.points",
             .type = Type::integer,
             .help = "On each blade.",
             .fallback = "40",
             .range = {2, 1000},
             .fixed = true},
            {.path = "lines.speed",
             .help = "Of the rotor, at the start.",
             .unit = "rpm",
             .shape = Shape::list,
             .range = {.least = 0},
             .fixed = true},
            {.path = "lines.azimuth",
             .help = "Of the first blade at the start, from upward.",
             .fallback = "0",
             .unit = "degrees",
             .shape = Shape::list,
             .fixed = true},
            {.path = "lines.pitch",
             .help = "To which a controller adds its own.",
             .fallback = "0",
             .unit = "degrees",
             .shape = Shape::list},
            {.path = "lines.yaw",
             .type = Type::field,
             .help = "Counterclockwise from facing -x; t is in seconds.",
             .fallback = "0",
             .unit = "degrees",
             .shape = Shape::list,
             .variables = {"t"}},
            {.path = "lines.clockwise",
             .type = Type::flag,
             .help = "Seen from upwind.",
             .fallback = "true",
             .fixed = true},
            {.path = "lines.tip_speed_ratio", .help = "For a rotor with that speed control.", .range = positive},
            {.path = "lines.sampling",
             .type = Type::choice,
             .help = "The velocity at each point, or its mean under the kernel.",
             .fallback = "\"point\"",
             .choices = {"point", "kernel"}},
            {.path = "lines.tip_correction",
             .type = Type::flag,
             .help = "Add the downwash that a kernel wider than the optimal one misses.",
             .fallback = "true"},
            {.path = "lines.optimal_width", .help = "That ε, in chords.", .fallback = "0.25", .range = positive},
            {.path = "lines.sectors",
             .type = Type::integer,
             .help = "Each blade is repeated so often, with equal shares of its force.",
             .fallback = "1",
             .range = {1, 360},
             .fixed = true},
            {.path = "lines.sector_angle", .help = "Over which they are spread.", .unit = "degrees", .range = {0, 360}},
            {.path = "lines.nacelle_drag",
             .help = "Its coefficient, on the hub's area.",
             .fallback = "0",
             .range = {.least = 0}},
            {.path = "lines.nacelle_width", .help = "Its ε. Default: the blades'.", .unit = "m", .range = positive},
            {.path = "lines.speed_feedback",
             .type = Type::flag,
             .help = "Flexible blades: the speed of their bending changes the wind that they meet.",
             .fallback = "true"},
            {.path = "lines.twist_feedback",
             .type = Type::flag,
             .help = "And their twisting changes its angle.",
             .fallback = "true"},
            {.path = "lines.interval",
             .type = Type::integer,
             .help = "The steps for which forces are held.",
             .fallback = "1",
             .range = {1, 1e6}},
            {.path = "parallel.points",
             .type = Type::choice,
             .help = "Blade points are dealt evenly to the ranks, or the slabs' samples are summed and every rank "
                     "finds all forces.",
             .fallback = "\"dealt\"",
             .choices = {"dealt", "slabs"}},
        });
    std::ranges::copy(rotor_keys(), std::back_inserter(keys));
    return keys;
}

LineFarm::LineFarm(config::Case& settings, const Flow& flow, std::set<std::string>& taken) {
    std::map<std::string, RotorType> types;
    std::vector<std::string> type_names;
    for (const auto& table : settings.entries("rotor"))
        if (!types.try_emplace(type_names.emplace_back(table.text("name")), read_rotor(table)).second)
            table.refuse("name", "is used twice; give each rotor its own name");
    for (const auto& group : settings.entries("lines")) {
        density = settings.table("fluid").number("density");
        deals_points = settings.table("parallel").text("points") == "dealt";
        const auto name = group.text("rotor");
        if (!types.contains(name))
            group.refuse("rotor", fmt::format("names no [[rotor]]{}", config::suggestion_or_list(name, type_names)));
        add_group(group, types.at(name), flow, taken);
    }
}

void LineFarm::add_group(const config::Section& group, const RotorType& type, const Flow& flow,
                         std::set<std::string>& taken) {
    const Grid& grid = flow.grid;
    const double metres = flow.scales.length;
    const Rotor& rotor = type.rotor;
    const Placement placement = read_placement(group, {metres * grid.lx, metres * grid.ly, metres * grid.lz}, taken);
    const auto speeds = placement.numbers(group, "speed"), azimuths = placement.numbers(group, "azimuth"),
               pitches = placement.numbers(group, "pitch");
    const auto yaw_formulas = placement.formulas(group, "yaw");
    std::vector<int> first_rows;
    for (const auto& polar : type.polars) {
        first_rows.push_back(static_cast<int>(polars.size()));
        polars.insert(polars.end(), polar.begin(), polar.end());
    }

    LineTurbine turbine = read_shared(group, rotor, flow);
    if (type.is_flexible) {
        turbine.beam = static_cast<int>(beams.size());
        turbine.feels_speed = group.flag("speed_feedback");
        turbine.feels_twist = group.flag("twist_feedback");
        beams.push_back(make_beam(type));
    }
    if (points.size() + placement.names.size() * turbine.blade_count() * turbine.points > most_points)
        group.refuse("points", fmt::format("makes more than the limit of {} points in all", most_points));
    const double sweep = std::hypot(std::fabs(rotor.overhang) + rotor.tip_radius * std::fabs(std::sin(rotor.precone)),
                                    rotor.tip_radius * std::cos(rotor.precone));
    for (std::size_t n = 0; n < placement.names.size(); ++n) {
        const auto [x, y, base] = placement.positions[n].items;
        turbine.tower_top = {x, y, base + rotor.hub_height};
        turbine.first_blade = blades;
        turbine.first_point = static_cast<int>(points.size());
        turbine.pitch = pitches[n];
        const double rated = rotor.speed_control == SpeedControl::five_region
                                 ? rotor.generator.rated_speed / rotor.generator.gear_ratio
                                 : 0;
        longest_step = std::min(longest_step, turbine.width / (rpm * std::max(rated, speeds[n]) * rotor.tip_radius));
        const double radius = sweep + kernel_reach * std::max(turbine.width, turbine.nacelle_width);
        reaches.push_back({{x / metres, y / metres, turbine.tower_top[2] / metres}, radius / metres});
        reaches.back().require_room(grid, group, "width", names.emplace_back(placement.names[n]));
        if (const double hub = turbine.tower_top[2];
            hub < rotor.tip_radius || hub + rotor.tip_radius > metres * grid.lz)
            group.refuse("rotor",
                         fmt::format("reaches out of the box: the hub of {} is at {} m, and its blades are {} m long",
                                     names.back(), hub, rotor.tip_radius));

        const auto index = static_cast<int>(turbines.size());
        for (int blade = 0; blade < turbine.blade_count(); ++blade, ++blades)
            for (int point = 0; point < turbine.points; ++point) {
                const double along = rotor.hub_radius + (point + 0.5) * turbine.segment();
                const BladeSection section = type.section_at(along);
                points.push_back({index, blades, along, section.chord, section.twist, first_rows[section.airfoil],
                                  static_cast<int>(type.polars[section.airfoil].size()), section.torsion_stiffness});
            }
        points.push_back({index, -1, 0, 0, 0, 0, 0});
        turbines.push_back(turbine);
        yaws.add(yaw_formulas[n]);
        const double start = 0;
        first_states.push_back({rpm * speeds[n],
                                degree * azimuths[n],
                                degree * yaw_formulas[n](&start),
                                0,
                                0,
                                0,
                                turbine.tower_top,
                                {1, 0, 0},
                                0,
                                0,
                                -1});
    }
}

}  // namespace flumen::les
