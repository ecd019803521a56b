// Follows a field line from plane to plane.
#pragma once

#include <optional>

#include "solvers/gk/mesh/geometry.hpp"

namespace flumen::gk {

/// A line that leaves the plasma stays where it did, a cell or two behind the wall, and only its length goes on.
class FieldLine {
public:
    FieldLine(const Geometry& geometry, Point start, double z)
        : geometry_(geometry), state_{start.r, start.z, 0}, z_(z) {}

    /// False if the field there is not finite, or lies in the plane.
    bool advance_to(double z);
    Point at() const { return {state_[0], state_[1]}; }
    /// Positive along the field.
    double length() const { return state_[2]; }

private:
    Real3 slope(const Real3& state, double z) const;
    /// Returns the error, over what is allowed.
    double try_step(double step, const Real3& first_slope, Real3& next) const;
    /// Whether a corner of its cell evolves.
    bool is_near_plasma(Point at, double z) const;
    /// Whether the wall lies to one side of the way from `left_vessel_`, rather than across it.
    bool has_grazed(Point back) const;
    void move_to(const Real3& next, double z);
    double cells_between(const Real3& a, const Real3& b) const;

    const Geometry& geometry_;
    Real3 state_;
    double z_;
    double step_ = 0;
    std::optional<Point> left_vessel_;
    bool has_stopped_ = false;
};

}  // namespace flumen::gk
