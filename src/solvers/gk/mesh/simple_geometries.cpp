// The slab, the screw pinch and the circular torus.
#include <optional>

#include "solvers/gk/mesh/geometry.hpp"

namespace flumen::gk {
namespace {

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
        place.largest_field = magnitude(field(axis - Point{place.r, 0}, z));
    }

    config::Formula q_;
};

}  // namespace

std::unique_ptr<Geometry> read_simple_geometry(config::Case& settings) {
    const auto keys = settings.table("geometry");
    const auto mesh = settings.table("mesh");
    if (keys.text("kind") == "slab") return std::make_unique<Slab>(keys, mesh);
    if (keys.text("kind") == "screw_pinch") return std::make_unique<ScrewPinch>(keys, mesh);
    return std::make_unique<CircularTorus>(keys, mesh);
}

}  // namespace flumen::gk
