// The content of a G-EQDSK file, in the units and signs of its writer.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tokamak/polygon.hpp"

namespace flumen::tokamak {

struct Geqdsk {
    std::string title;
    int columns = 0;  // grid points along R, and the length of each profile
    int rows = 0;     // along Z
    Point lower;      // the corners of the grid
    Point upper;
    Point axis;
    double psi_axis = 0;
    double psi_boundary = 0;
    double reference_radius = 0;
    double reference_field = 0;
    double current = 0;

    // At even steps of psi, from the axis to the boundary.
    std::vector<double> f;
    std::vector<double> pressure;
    std::vector<double> ff_prime;
    std::vector<double> pressure_prime;
    std::vector<double> q;

    std::vector<double> psi;      // R runs fastest
    std::vector<Point> boundary;  // either may be empty
    std::vector<Point> wall;

    /// Throws an InputError that names the line.
    static Geqdsk read(std::string_view text, const std::string& file_name);
    std::string to_text() const;
};

}  // namespace flumen::tokamak
