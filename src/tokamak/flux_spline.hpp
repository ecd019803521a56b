// Interpolating cubic splines on even grids. They are C2, with not-a-knot ends.
#pragma once

#include <array>
#include <vector>

#include "tokamak/polygon.hpp"

namespace flumen::tokamak {

/// A function of the normalised flux from 0 to 1, which is constant beyond.
class Profile {
public:
    /// Needs four values or more.
    explicit Profile(std::vector<double> values);
    double operator()(double level) const;

private:
    std::vector<double> values_;
    std::vector<double> slopes_;
};

/// A value with its first and second derivatives.
struct Flux {
    double value = 0;
    Point gradient;
    double rr = 0;
    double rz = 0;
    double zz = 0;

    double determinant() const { return rr * zz - rz * rz; }
};

/// Beyond its grid, the outermost cubics go on.
class FluxSpline {
public:
    /// R runs fastest in `values`.
    FluxSpline(Point lower, Point upper, int columns, int rows, const std::vector<double>& values);

    Flux operator()(Point point) const;
    bool covers(Point point) const {
        return point.r >= lower_.r && point.r <= upper_.r && point.z >= lower_.z && point.z <= upper_.z;
    }
    Point lower() const { return lower_; }
    Point upper() const { return upper_; }
    Point spacing() const { return spacing_; }

    /// Every point of the grid's rectangle at which the gradient vanishes.
    std::vector<Point> critical_points() const;

private:
    Point lower_;
    Point upper_;
    Point spacing_;
    int columns_;
    int rows_;
    std::vector<std::array<double, 4>> nodes_;  // the value and its slopes along R, Z and both, per grid step
};

}  // namespace flumen::tokamak
