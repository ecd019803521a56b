#include "solvers/gk/mesh/geometry.hpp"

#include <algorithm>
#include <numbers>
#include <optional>

#include "config/error.hpp"
#include "tokamak/case_keys.hpp"

namespace flumen::gk {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;
constexpr double most_sites = 2e8;

double size_of(const Real3& vector) { return std::hypot(vector[0], vector[1], vector[2]); }

std::vector<double> list_of(const config::Section& keys, const std::string& key, std::size_t count) {
    auto values = keys.numbers(key);
    if (values.size() != count) keys.refuse(key, fmt::format("needs {} numbers", count));
    return values;
}

class Slab : public Geometry {
public:
    Slab(const config::Section& keys, const config::Section& mesh) : field_(keys.fields("field_vector")) {
        if (field_.size() != 3) keys.refuse("field_vector", "needs three components");
        const auto lower = list_of(keys, "lower", 3);
        const auto upper = list_of(keys, "upper", 3);
        for (int n = 0; n < 3; ++n)
            if (!(upper[n] > lower[n])) keys.refuse("upper", "must lie above geometry.lower");
        const auto cells = list_of(mesh, "cells", 2);
        if (cells[0] * cells[1] > most_sites) mesh.refuse("cells", "is beyond the limit of 200 million a plane");
        const auto periodic = keys.texts("periodic");
        lower_ = {lower[0], lower[1]};
        upper_ = {upper[0], upper[1]};
        lattice.cells = {static_cast<int>(cells[0]), static_cast<int>(cells[1])};
        lattice.spacing = {(upper_.r - lower_.r) / cells[0], (upper_.z - lower_.z) / cells[1]};
        lattice.origin = lower_ + 0.5 * lattice.spacing;
        lattice.is_periodic = {std::ranges::count(periodic, "x") > 0, std::ranges::count(periodic, "y") > 0};
        axis = 0.5 * (lower_ + upper_);
        first_z = lower[2];
        period = upper[2] - lower[2];
        has_wall = !lattice.is_periodic[0] || !lattice.is_periodic[1];
        if (keys.has("psi")) psi_ = keys.field("psi");
        is_symmetric = (!psi_ || psi_->variables_used() < 3) &&
                       std::ranges::all_of(field_, [](const auto& part) { return part.variables_used() < 3; });
        surfaces = psi_ ? std::max(1, lattice.cells[0] / 4) : lattice.cells[0];
    }

    Real3 field(Point at, double z) const override {
        const double where[] = {at.r, at.z, z};
        return {field_[0](where), field_[1](where), field_[2](where)};
    }
    bool is_in_band(Point at, double z, double margin) const override {
        return !psi_ || std::abs(psi_at(at, z) - 0.5) <= 0.5 + margin;
    }
    bool is_in_wall(Point at) const override {
        return (lattice.is_periodic[0] || (at.r >= lower_.r && at.r <= upper_.r)) &&
               (lattice.is_periodic[1] || (at.z >= lower_.z && at.z <= upper_.z));
    }

private:
    double psi_at(Point at, double z) const {
        const double where[] = {at.r, at.z, z};
        return psi_ ? (*psi_)(where) : (at.r - lower_.r) / (upper_.r - lower_.r);
    }
    void label(Place& place, double z) const override {
        place.rho = place.psi = psi_at({place.x, place.y}, z);
        place.inside = 1;
    }

    std::vector<config::Formula> field_;
    std::optional<config::Formula> psi_;
    Point lower_;
    Point upper_;
};

/// Surfaces that are concentric circles.
class Circles : public Geometry {
public:
    bool is_in_band(Point at, double, double margin) const override {
        const double r = length(at - axis);
        const double slack = (margin + 1e-12) * outer_;  // so that rounding does not decide on a site at a limit
        return r >= inner_ - slack && r <= outer_ + slack;
    }

protected:
    Circles(const config::Section& keys, const config::Section& mesh, Point centre) : strength_(keys.number("field")) {
        if (strength_ == 0) keys.refuse("field", "must not be zero");
        std::tie(inner_, outer_) = read_radii(keys);
        axis = centre;
        cover(mesh, axis - Point{outer_, outer_}, axis + Point{outer_, outer_});
        surfaces = static_cast<int>(std::ceil((outer_ - inner_) / lattice.spacing.r - 1e-9));
    }

    double strength_;
    double inner_ = 0;
    double outer_ = 0;
};

class ScrewPinch : public Circles {
public:
    ScrewPinch(const config::Section& keys, const config::Section& mesh)
        : Circles(keys, mesh, {}), pitch_(keys.field("pitch")) {
        period = keys.number("length");
        inner_rho = inner_ / outer_;
    }

    Real3 field(Point at, double) const override {
        const double r = length(at);
        const double pitch = pitch_(&r);
        const double axial = strength_ / std::hypot(1.0, pitch);
        const Point around = (r > 0 ? axial * pitch / r : 0) * turned(at);
        return {around.r, around.z, axial};
    }

private:
    void label(Place& place, double) const override {
        place.rho = place.r / outer_;
        place.psi = place.rho * place.rho;
        place.inside = 1;
    }

    config::Formula pitch_;
};

class CircularTorus : public Circles {
public:
    CircularTorus(const config::Section& keys, const config::Section& mesh)
        : Circles(keys, mesh, {keys.number("major_radius"), 0}), q_(keys.field("q")) {
        if (outer_ + 4 * lattice.spacing.r >= axis.r)
            keys.refuse("radii", "must stay four cells short of geometry.major_radius");
        is_torus = true;
        flux_range = flux(outer_);
        if (!std::isfinite(flux_range)) keys.refuse("q", "must be finite and not zero");
        inner_rho = std::sqrt(flux(inner_) / flux_range);
    }

    Real3 field(Point at, double) const override {
        const Point poloidal = (-slope_over_r(length(at - axis)) / at.r) * turned(at - axis);
        return {poloidal.r, poloidal.z, strength_ * axis.r / at.r};
    }

private:
    /// The flux's derivative by r, over r. The sign of the toroidal field leaves it alone.
    double slope_over_r(double r) const {
        return std::abs(strength_) / (q_(&r) * std::sqrt(1 - r * r / (axis.r * axis.r)));
    }

    /// By Gauss's three-point rule on eight pieces.
    double flux(double r) const {
        constexpr int pieces = 8;
        const double reach = std::sqrt(0.6) / 2;
        double sum = 0;
        for (int piece = 0; piece < pieces; ++piece)
            for (const auto& [offset, weight] : {std::pair{-reach, 5.0}, {0.0, 8.0}, {reach, 5.0}}) {
                const double at = (piece + 0.5 + offset) * r / pieces;
                sum += weight * at * slope_over_r(at);
            }
        return sum * r / (18 * pieces);
    }

    void label(Place& place, double z) const override {
        place.psi = flux(place.r) / flux_range;
        place.rho = Place::rho_of(place.psi, false);
        place.inside = 1;
        place.largest_field = size_of(field(axis - Point{place.r, 0}, z));
    }

    config::Formula q_;
};

}  // namespace

std::vector<std::string> place_variables(const std::vector<std::string>& more) {
    std::vector<std::string> names{"x", "y", "z", "R", "Z", "phi", "r", "theta", "psi", "rho", "inside", "B"};
    names.insert(names.end(), more.begin(), more.end());
    return names;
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
    place.largest_field = place.field = size_of(field(at, z));
    label(place, z);
    return place;
}

Metric Geometry::metric(Point at, double z) const {
    // b, with its third component times the radius, and then B.
    const auto direction = [&](Point where, double third) {
        const Real3 vector = field(where, third);
        const double size = size_of(vector);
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
    if (kind == "slab") geometry = std::make_unique<Slab>(keys, mesh);
    if (kind == "screw_pinch") geometry = std::make_unique<ScrewPinch>(keys, mesh);
    if (kind == "circular") geometry = std::make_unique<CircularTorus>(keys, mesh);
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

std::vector<config::Key> Geometry::keys() {
    using config::positive;
    using config::Shape;
    using config::Type;
    std::vector<config::Key> all{
        {.path = "geometry.kind",
         .type = Type::choice,
         .help = "With equilibrium.file, the default is equilibrium.",
         .choices = {"slab", "screw_pinch", "circular", "equilibrium", "dommaschk", "gridded"}},
        {.path = "geometry.lower",
         .help = "Slab: a corner. z is always periodic.",
         .fallback = "[0, 0, 0]",
         .unit = "L0",
         .shape = Shape::list},
        {.path = "geometry.upper", .help = "Slab: the opposite corner.", .unit = "L0", .shape = Shape::list},
        {.path = "geometry.periodic",
         .type = Type::choice,
         .help = "Slab: the other axes end at walls.",
         .fallback = R"(["x", "y"])",
         .shape = Shape::list,
         .choices = {"x", "y"}},
        {.path = "geometry.field_vector",
         .type = Type::field,
         .help = "Slab: B, which must have no divergence. If it depends on z, the planes differ.",
         .fallback = "[0, 0, 1]",
         .unit = "B0",
         .shape = Shape::list,
         .variables = {"x", "y", "z"}},
        {.path = "geometry.psi",
         .type = Type::field,
         .help = "Slab: constant along B. Only points where it is from 0 to 1 are kept. Default: 0 to 1 along x.",
         .variables = {"x", "y", "z"}},
        {.path = "geometry.radii",
         .help = "The least and the greatest r. In a stellarator they are taken outwards from the axis at phi = 0.",
         .unit = "L0",
         .shape = Shape::list,
         .range = {.least = 0}},
        {.path = "geometry.field",
         .help = "Pinch: the size of B. Circular and Dommaschk: the toroidal field at the major radius. Either sign.",
         .fallback = "1",
         .unit = "B0"},
        {.path = "geometry.pitch",
         .type = Type::field,
         .help = "Pinch: the azimuthal over the axial field.",
         .fallback = "0",
         .variables = {"r"}},
        {.path = "geometry.length", .help = "Pinch: the period along z.", .unit = "L0", .range = positive},
        {.path = "geometry.major_radius",
         .help = "Circular: R of the axis. Dommaschk: the potentials' unit of length.",
         .fallback = "1",
         .unit = "L0",
         .range = positive},
        {.path = "geometry.q",
         .type = Type::field,
         .help = "Circular: the safety factor. It is positive for a current along +phi.",
         .variables = {"r"}},
        {.path = "geometry.file",
         .type = Type::file,
         .help = "Gridded: a table of R, Z, phi, B_R, B_Z and B_phi on an even grid over one period.",
         .unit = "m, rad, T"},
        {.path = "geometry.periods",
         .type = Type::integer,
         .help = "Gridded: of the field, round the torus.",
         .range = {1, 100}},
        {.path = "geometry.axis",
         .help = "Stellarator: R and Z near the axis at phi = 0. Default: the major radius, or the grid's middle.",
         .unit = "L0",
         .shape = Shape::list},
        {.path = "harmonic.m",
         .type = Type::integer,
         .help = "Dommaschk: a potential's toroidal number.",
         .range = {0, 50},
         .required = true},
        {.path = "harmonic.l",
         .type = Type::integer,
         .help = "Its poloidal number.",
         .range = {0, 20},
         .required = true},
        {.path = "harmonic.a", .help = "The factor on D(m, l) cos(m phi).", .fallback = "0"},
        {.path = "harmonic.b", .help = "On D(m, l) sin(m phi).", .fallback = "0"},
        {.path = "harmonic.c", .help = "On N(m, l - 1) cos(m phi).", .fallback = "0"},
        {.path = "harmonic.d", .help = "On N(m, l - 1) sin(m phi).", .fallback = "0"},
        {.path = "mesh.cells",
         .type = Type::integer,
         .help = "Slab: points along x and y.",
         .shape = Shape::list,
         .range = {1, 1e5}},
        {.path = "mesh.spacing",
         .help = "Other geometries: between points, in both directions.",
         .unit = "L0",
         .range = positive},
        {.path = "mesh.planes",
         .type = Type::integer,
         .help = "In the period or wedge.",
         .fallback = "16",
         .range = {1, 4096}},
        {.path = "mesh.wedges",
         .type = Type::integer,
         .help = "In a torus, one of so many equal wedges is simulated. A stellarator's default is its periods.",
         .fallback = "1",
         .range = {1, 1e4}},
        {.path = "mesh.blocks",
         .help =
             "Values of rho that part the mesh into blocks. Each sizes the velocity grids for its own hottest place.",
         .shape = Shape::list},
        {.path = "mesh.core",
         .help = "Equilibrium: the least normalised flux on closed surfaces.",
         .fallback = "0.8",
         .range = {0, 0.999}},
        {.path = "mesh.private",
         .help = "Equilibrium: the least in private flux regions.",
         .fallback = "0.96",
         .range = {0, 1}},
        {.path = "mesh.outer", .help = "Equilibrium: the greatest.", .fallback = "1.15", .range = positive},
    };
    std::ranges::copy(tokamak::equilibrium_keys(), std::back_inserter(all));
    for (auto& key : all) key.fixed = true;
    return all;
}

}  // namespace flumen::gk
