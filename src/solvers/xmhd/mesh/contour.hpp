// A smooth closed curve: the periodic cubic spline through points.
#pragma once

#include <vector>

#include "solvers/xmhd/mesh/mesh.hpp"

namespace flumen::xmhd {

class Contour {
public:
    /// The parameter runs from 0 to 1, anticlockwise: by length or evenly from point to point.
    enum class Pace : bool { by_length, by_point };

    /// Takes either orientation, and drops repeated points. Throws an InputError if too few are left.
    explicit Contour(std::vector<Xz> points, Pace pace = Pace::by_length);

    Xz at(double parameter) const { return derivatives(parameter)[0]; }
    Vertex wall_vertex(double parameter) const;
    double parameter_nearest(Xz point) const;
    Xz centroid() const;
    double area() const;
    /// The curve at this distance outside it, with the same parameter.
    Contour offset(double distance) const;
    /// Where a ray from a point inside last crosses it.
    double parameter_towards(Xz from, Xz direction) const;

private:
    std::array<Xz, 3> derivatives(double parameter) const;

    std::vector<Xz> points_;
    std::vector<double> knots_;  // one more than points
    std::vector<Xz> bends_;      // second derivatives
};

/// What lies round the plasma: a conductor, and then a vacuum inside a perfect conductor.
struct Surroundings {
    double thickness;
    Contour outer_wall;
};

}  // namespace flumen::xmhd
