#include "solvers/les/turbines/rotor.hpp"

#include <algorithm>

#include "numerics/interpolation.hpp"

namespace flumen::les {
namespace {

std::vector<double> rising_numbers(const config::Section& table, const std::string& key, std::size_t count,
                                   const std::string& which) {
    auto values = table.numbers(key, count, which);
    if (!std::ranges::is_sorted(values)) table.refuse(key, "must not fall from one number to the next");
    return values;
}

std::vector<PolarRow> read_polar(const config::InputFile& file) {
    config::Table table(file.content, file.name, config::Table::Rows::list);
    table.order_by("angle");
    const auto angles = table.column("angle"), lifts = table.column("lift"), drags = table.column("drag");
    if (angles.front() > -180 || angles.back() < 180)
        throw InputError("{}: the polar runs from {} to {} degrees, and must cover -180 to 180; is the file cut?",
                         table.place(angles.front() > -180 ? 0 : angles.size() - 1), angles.front(), angles.back());
    const auto moments = table.has("moment") ? table.column("moment") : std::vector<double>(angles.size());
    std::vector<PolarRow> rows(angles.size());
    for (std::size_t n = 0; n < angles.size(); ++n) rows[n] = {angles[n], lifts[n], drags[n], moments[n]};
    return rows;
}

void read_blade(const config::InputFile& file, RotorType& type) {
    config::Table table(file.content, file.name, config::Table::Rows::list);
    table.order_by("radius");
    type.radii = table.column("radius");
    const auto chords = table.column("chord"), twists = table.column("twist"), airfoils = table.column("airfoil");
    for (std::size_t n = 0; n < chords.size(); ++n) {
        if (!(chords[n] > 0)) throw InputError("{}: the chord must be above 0", table.place(n));
        if (airfoils[n] != std::floor(airfoils[n]) || airfoils[n] < 0 ||
            airfoils[n] >= static_cast<double>(type.polars.size()))
            throw InputError("{}: there is no polar for airfoil {}; the {} that are given count from 0", table.place(n),
                             airfoils[n], type.polars.size());
        type.sections.push_back({chords[n], twists[n], static_cast<int>(airfoils[n])});
    }
    constexpr std::array structure{std::pair{"flap_stiffness", &BladeSection::flap_stiffness},
                                   std::pair{"edge_stiffness", &BladeSection::edge_stiffness},
                                   std::pair{"torsion_stiffness", &BladeSection::torsion_stiffness},
                                   std::pair{"mass", &BladeSection::mass}};
    type.is_flexible = std::ranges::any_of(structure, [&](const auto& property) { return table.has(property.first); });
    for (const auto& [name, member] : structure) {
        const auto values = type.is_flexible ? table.column(name) : std::vector<double>{};
        for (std::size_t n = 0; n < values.size(); ++n) {
            if (!(values[n] > 0)) throw InputError("{}: the {} must be above 0", table.place(n), name);
            type.sections[n].*member = values[n];
        }
    }
    // A table may give the middles of its segments, but a longer stretch without rows is a file that lost its end.
    const double span = type.rotor.tip_radius - type.rotor.hub_radius;
    if (type.rotor.tip_radius - type.radii.back() > std::max(0.1 * span, type.radii.back() - type.radii.end()[-2]))
        throw InputError("{}: the blade ends at radius {}, far short of the tip at {}; is the file cut?",
                         table.place(chords.size() - 1), type.radii.back(), type.rotor.tip_radius);
}

void read_controls(const config::Section& table, Rotor& rotor) {
    const auto control = table.text("speed_control");
    rotor.speed_control = control == "fixed"
                              ? SpeedControl::fixed
                              : (control == "five_region" ? SpeedControl::five_region : SpeedControl::tip_speed_ratio);
    const bool has_pitch = table.has("pitch_gains");
    if (rotor.speed_control != SpeedControl::five_region && !has_pitch) return;
    const auto speeds = rising_numbers(table, "generator_speeds", 4, "from cut-in to rated");
    rotor.generator = {table.number("gear_ratio"), speeds[0], speeds[1], speeds[2], speeds[3], 0, 0, 0, 0};
    if (rotor.speed_control == SpeedControl::five_region) {
        const auto torques = rising_numbers(table, "generator_torques", 2, "for cut-in and rated");
        rotor.generator.cut_in_torque = torques[0];
        rotor.generator.rated_torque = torques[1];
        rotor.generator.torque_constant = table.number("torque_constant");
        rotor.generator.torque_rate_limit = table.number("torque_rate_limit");
        rotor.inertia = table.number("inertia");
    }
    if (!has_pitch) return;
    const auto gains = table.numbers("pitch_gains", 2, "for Kp and Ki");
    const auto limits = rising_numbers(table, "pitch_limits", 2, "the least and the most");
    rotor.pitch_control = {true, limits[0], limits[1], gains[0], gains[1], table.number("pitch_knee")};
    if (limits[0] <= -rotor.pitch_control.knee) table.refuse("pitch_limits", "must lie above minus pitch_knee");
}

}  // namespace

std::vector<config::Key> rotor_keys() {
    using config::positive;
    using config::Shape;
    using config::Type;
    return {
        {.path = "rotor.name", .type = Type::name, .help = "By which groups of lines choose it.", .required = true},
        {.path = "rotor.blades",
         .type = Type::integer,
         .help = "Their number.",
         .fallback = "3",
         .range = {1, 16},
         .fixed = true},
        {.path = "rotor.hub_radius",
         .help = "Where the blades start.",
         .unit = "m",
         .range = {.least = 0},
         .required = true},
        {.path = "rotor.tip_radius", .help = "Where they end.", .unit = "m", .range = positive, .required = true},
        {.path = "rotor.hub_height",
         .help = "Of the shaft on the tower's axis, above the base.",
         .unit = "m",
         .range = {.least = 0},
         .required = true},
        {.path = "rotor.overhang",
         .help = "From there to the apex, downwind along the shaft.",
         .fallback = "0",
         .unit = "m"},
        {.path = "rotor.tilt",
         .help = "The rise of the shaft downwind.",
         .fallback = "0",
         .unit = "degrees",
         .range = {-80, 80}},
        {.path = "rotor.precone",
         .help = "The lean of the blades downwind.",
         .fallback = "0",
         .unit = "degrees",
         .range = {-80, 80}},
        {.path = "rotor.blade_file",
         .type = Type::file,
         .help = "A table of radius, chord [m], twist [degrees] and airfoil, which counts the polars from 0. With "
                 "flap_stiffness, edge_stiffness, torsion_stiffness [N m²] and mass [kg/m], the blade is flexible.",
         .required = true},
        {.path = "rotor.polar_files",
         .type = Type::file,
         .help = "Tables of angle [degrees, from -180 to 180], lift, drag and, to twist a flexible blade, moment.",
         .shape = Shape::list,
         .required = true},
        {.path = "rotor.speed_control",
         .type = Type::choice,
         .help = "The rotor keeps its speed, drives a generator, or follows the wind.",
         .fallback = "\"fixed\"",
         .choices = {"fixed", "five_region", "tip_speed_ratio"}},
        {.path = "rotor.inertia",
         .help = "five_region: of blades, hub and generator, on the slow shaft.",
         .unit = "kg m²",
         .range = positive},
        {.path = "rotor.gear_ratio",
         .help = "Of the generator's speed to the rotor's.",
         .fallback = "1",
         .range = positive},
        {.path = "rotor.generator_speeds",
         .help = "Cut-in, start and end of the optimal region, and rated.",
         .unit = "rpm",
         .shape = Shape::list,
         .range = {.least = 0}},
        {.path = "rotor.generator_torques",
         .help = "five_region: at cut-in, and rated.",
         .unit = "N m",
         .shape = Shape::list,
         .range = {.least = 0}},
        {.path = "rotor.torque_constant",
         .help = "five_region: in the optimal region the torque is this times the speed squared.",
         .unit = "N m/rpm²",
         .range = {.least = 0}},
        {.path = "rotor.torque_rate_limit",
         .help = "five_region: the torque starts from 0, and changes no faster.",
         .unit = "N m/s",
         .range = positive},
        {.path = "rotor.pitch_gains",
         .help = "If given, a PI controller pitches the blades above the rated speed, with these gains.",
         .unit = "degrees/rpm, degrees/(rpm s)",
         .shape = Shape::list,
         .range = positive},
        {.path = "rotor.pitch_limits",
         .help = "The least and the most.",
         .fallback = "[0, 90]",
         .unit = "degrees",
         .shape = Shape::list},
        {.path = "rotor.pitch_knee",
         .help = "The pitch at which the gains are halved.",
         .unit = "degrees",
         .range = positive},
    };
}

RotorType read_rotor(const config::Section& table) {
    RotorType type{};
    Rotor& rotor = type.rotor;
    rotor.blades = static_cast<int>(table.integer("blades"));
    rotor.hub_radius = table.number("hub_radius");
    rotor.tip_radius = table.number("tip_radius");
    if (rotor.tip_radius <= rotor.hub_radius) table.refuse("tip_radius", "must be more than hub_radius");
    rotor.hub_height = table.number("hub_height");
    rotor.overhang = table.number("overhang");
    rotor.tilt = degree * table.number("tilt");
    rotor.precone = degree * table.number("precone");
    read_controls(table, rotor);
    for (const auto& file : table.files("polar_files")) type.polars.push_back(read_polar(file));
    read_blade(table.file("blade_file"), type);
    return type;
}

BladeSection RotorType::section_at(double radius) const {
    const auto [below, weight] = numerics::bracket(radii, radius).clamped();
    const BladeSection &a = sections[below], &b = sections[below + 1];
    return {std::lerp(a.chord, b.chord, weight),
            std::lerp(a.twist, b.twist, weight),
            static_cast<int>(std::lround(std::lerp(a.airfoil, b.airfoil, weight))),
            std::lerp(a.flap_stiffness, b.flap_stiffness, weight),
            std::lerp(a.edge_stiffness, b.edge_stiffness, weight),
            std::lerp(a.torsion_stiffness, b.torsion_stiffness, weight),
            std::lerp(a.mass, b.mass, weight)};
}

}  // namespace flumen::les
