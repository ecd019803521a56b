// A cylinder convolved with exp(-6 r²/δ²) is an axial factor times a radial one (Shapiro, Gayme and Meneveau 2019).
#pragma once

#include <vector>

#include "config/portable.hpp"

namespace flumen::les {

struct RadialFactor {
    double thrust;  // its integral over the plane is 1
    double swirl;   // of the disk weighted by R/r, along the azimuth
};

struct RadialProfile {
    static constexpr int points = 1024;

    RadialProfile(double radius, double filter_width);

    double spacing;
    std::vector<RadialFactor> factors;  // from the axis out to where they vanish
    double concentration = 0;           // M, the area times the integral of the square: 1 for a sharp disk
};

}  // namespace flumen::les
