// An axisymmetric magnetic field in one convention, whatever the file's:
//     B = F grad(phi) + grad(phi) x grad(psi),
// with (R, phi, Z) right-handed, so phi runs anticlockwise seen from above, and psi in Wb/rad. Then psi rises
// outwards if the current is along +phi. The signs of F and of the current are the file's, unless they are reversed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tokamak/flux_spline.hpp"
#include "tokamak/geqdsk.hpp"

namespace flumen::tokamak {

struct EquilibriumOptions {
    std::optional<Polygon> wall{};  // in place of the file's
    bool reverse_field = false;
    bool reverse_current = false;
};

struct XPoint {
    Point at;
    double level = 0;
};

/// A level is the normalised flux: 0 on the axis and 1 on the last closed surface, both found anew from the grid.
/// It is also below 1 in private flux regions.
class Equilibrium {
public:
    /// Throws an InputError that starts with `name` if there is no closed surface inside the wall.
    Equilibrium(const Geqdsk& file, std::string name, const EquilibriumOptions& options = {});

    const std::string& name() const { return name_; }
    /// The edge of the grid, if neither the file nor the options have one.
    const Polygon& wall() const { return wall_; }
    const FluxSpline& grid() const { return spline_; }
    Point axis() const { return axis_; }
    /// Those inside the wall, by their distance in level from the last closed surface.
    const std::vector<XPoint>& x_points() const { return x_points_; }
    /// The X-point or the point of the wall that sets the last closed surface.
    Point boundary_point() const { return boundary_point_; }
    bool is_limited() const { return is_limited_; }
    /// The level of the boundary that the file's header states.
    double stated_boundary_level() const { return level_of(stated_boundary_); }

    Flux psi(Point point) const { return scaled(point, 0, to_psi_); }
    Flux level(Point point) const { return scaled(point, axis_flux_, 1 / (boundary_flux_ - axis_flux_)); }
    double psi_at(double level) const { return to_psi_ * (axis_flux_ + level * (boundary_flux_ - axis_flux_)); }
    /// The point at `level` that is reached from `point` along the gradient, to 1e-12.
    Point project(Point point, double level) const;

    // On closed surfaces, in SI units; the slopes are by psi. On open ones, private flux included, F is `f(1)`.
    double f(double level) const { return field_sign_ * f_(profile_level(level)); }
    double pressure(double level) const { return pressure_(profile_level(level)); }
    double ff_prime(double level) const { return to_slope_ * ff_prime_(profile_level(level)); }
    double pressure_prime(double level) const { return to_slope_ * pressure_prime_(profile_level(level)); }

    /// A closed surface, anticlockwise from the outer midplane, at even angles about the axis. 0 < `level` <= 1.
    std::vector<Point> surface(double level, int points) const;
    /// The size of the safety factor, from the field.
    double q(double level) const;
    double volume(double level) const;
    /// Along +phi, inside the last closed surface, from Ampère's law.
    double current() const;

    bool file_is_in_webers() const { return std::abs(to_psi_) < 0.5; }
    /// The direction along Z, 1 or -1, in which ions drift by B x grad(B).
    int ion_drift_direction() const { return f(1) > 0 ? 1 : -1; }

private:
    Flux scaled(Point point, double zero, double factor) const;
    double level_of(double flux) const { return (flux - axis_flux_) / (boundary_flux_ - axis_flux_); }
    /// The file's profiles span its own boundary.
    double profile_level(double level) const { return std::min(level, 1.0) / stated_boundary_level(); }
    void find_axis(const std::vector<Point>& critical_points, Point stated);
    void find_boundary(const std::vector<Point>& critical_points);
    bool descends_to_axis(Point point) const;
    /// The integral over the angle about the axis of `integrand(point, offset from the axis, psi)`.
    template <class Integrand>
    double around(double level, const Integrand& integrand) const;

    std::string name_;
    FluxSpline spline_;  // as in the file, like the three fluxes below
    Polygon wall_;
    Profile f_;
    Profile pressure_;
    Profile ff_prime_;
    Profile pressure_prime_;
    double stated_boundary_;
    double axis_flux_ = 0;
    double boundary_flux_ = 0;
    double to_psi_ = 1;
    double to_slope_ = 1;
    double field_sign_;
    Point axis_;
    Point boundary_point_;
    bool is_limited_ = false;
    std::vector<XPoint> x_points_;
};

}  // namespace flumen::tokamak
