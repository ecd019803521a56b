#include "solvers/gk/mesh/geometry.hpp"

#include <algorithm>
#include <numbers>

#include "config/error.hpp"

namespace flumen::gk {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;

}  // namespace

std::vector<std::string> place_variables(const std::vector<std::string>& more) {
    std::vector<std::string> names{"x", "y", "z", "R", "Z", "phi", "r", "theta", "psi", "rho", "inside", "B"};
    names.insert(names.end(), more.begin(), more.end());
    return names;
}

std::vector<double> list_of(const config::Section& keys, const std::string& key, std::size_t count) {
    auto values = keys.numbers(key);
    if (values.size() != count) keys.refuse(key, fmt::format("needs {} numbers", count));
    return values;
}

std::pair<double, double> read_radii(const config::Section& keys) {
    const auto radii = list_of(keys, "radii", 2);
    if (!(radii[1] > radii[0])) keys.refuse("radii", "must rise");
    return {radii[0], radii[1]};
}

void Geometry::cover(const config::Section& mesh, Point lower, Point upper) {
    const double spacing = mesh.number("spacing");
    const Point before{std::ceil((axis.r - lower.r) / spacing), std::ceil((axis.z - lower.z) / spacing)};
    const Point sites =
        before + Point{std::ceil((upper.r - axis.r) / spacing) + 1, std::ceil((upper.z - axis.z) / spacing) + 1};
    if (sites.r * sites.z > most_sites)
        mesh.refuse("spacing",
                    fmt::format("gives a lattice of {:.3g} sites; the limit is 200 million", sites.r * sites.z));
    lattice = {axis - spacing * before, {spacing, spacing}, {static_cast<int>(sites.r), static_cast<int>(sites.z)}, {}};
}

Place Geometry::place(Point at, double z) const {
    const Point offset = at - axis_at(z);
    Place place{.x = at.r, .y = at.z, .r = length(offset), .theta = std::atan2(offset.z, offset.r)};
    place.largest_field = place.field = magnitude(field(at, z));
    label(place, z);
    return place;
}

Metric Geometry::metric(Point at, double z) const {
    // b, with its third component times the radius, and then B.
    const auto direction = [&](Point where, double third) {
        const Real3 vector = field(where, third);
        const double size = magnitude(vector);
        return Real4{vector[0] / size, vector[1] / size, vector[2] / size * (is_torus ? where.r : 1), size};
    };
    const auto slope = [&](Point across, double along) {
        const Real4 ahead = direction(at + across, z + along);
        const Real4 behind = direction(at - across, z - along);
        Real4 result{};
        for (int n = 0; n < 4; ++n) result[n] = (ahead[n] - behind[n]) / (2 * (length(across) + along));
        return result;
    };
    constexpr double reach = 1e-3;  // of a cell
    const Real4 by_x = slope({reach * lattice.spacing.r, 0}, 0);
    const Real4 by_y = slope({0, reach * lattice.spacing.z}, 0);
    const Real4 by_z = is_symmetric ? Real4{} : slope({}, reach * plane_step());

    const Real4 b = direction(at, z);
    const double radius = is_torus ? at.r : 1;
    const double bz = b[2] / radius;
    const double hand = is_torus ? -1 : 1;  // (R, Z, phi) is left-handed
    const Real3 curl{hand * (by_y[2] - by_z[1]) / radius, hand * (by_z[0] - by_x[2]) / radius,
                     hand * (by_x[1] - by_y[0])};
    return {.field = b[3],
            .twist = b[0] * curl[0] + b[1] * curl[1] + bz * curl[2],
            .bx = b[0],
            .by = b[1],
            .bracket = hand / bz,
            .curl = {curl[0] - curl[2] * b[0] / bz, curl[1] - curl[2] * b[1] / bz, curl[2] / bz},
            .field_slope = {by_x[3], by_y[3], b[0] * by_x[3] + b[1] * by_y[3] + bz * by_z[3] / radius},
            .radius = radius};
}

std::string Geometry::describe(Point at, double z) const {
    return fmt::format("{} = ({:.5g}, {:.5g}, {:.4g})", is_torus ? "(R, Z, phi)" : "(x, y, z)", at.r, at.z, z);
}

std::unique_ptr<Geometry> Geometry::read(config::Case& settings) {
    const auto keys = settings.table("geometry");
    const auto mesh = settings.table("mesh");
    if (settings.table("equilibrium").has("file")) keys.set_default("kind", "\"equilibrium\"");
    const std::string kind = keys.text("kind");
    std::unique_ptr<Geometry> geometry;
    if (kind == "slab" || kind == "screw_pinch" || kind == "circular") geometry = read_simple_geometry(settings);
    if (kind == "equilibrium") geometry = read_equilibrium_geometry(settings);
    if (kind == "dommaschk" || kind == "gridded") geometry = read_stellarator_geometry(settings);
    if (mesh.has("blocks")) geometry->block_borders = mesh.numbers("blocks");
    if (geometry->blocks() > 16 ||
        std::ranges::adjacent_find(geometry->block_borders, std::greater_equal{}) != geometry->block_borders.end())
        mesh.refuse("blocks", "must be at most 15 numbers, which rise");
    geometry->planes = static_cast<int>(mesh.integer("planes"));
    if (geometry->is_torus) {
        geometry->wedges = static_cast<int>(mesh.integer("wedges"));
        geometry->period = two_pi / geometry->wedges;
    }
    return geometry;
}

}  // namespace flumen::gk
