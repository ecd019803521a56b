// What a case says of kinetic neutrals.
#pragma once

#include <optional>

#include "config/portable.hpp"

namespace flumen::edge {

struct KineticOptions {
    int histories = 0;
    int interval = 0;  // steps
    int seed = 0;
    double scattering = 0;        // m^3/s; above zero it replaces charge exchange
    double wall_temperature = 0;  // eV, of molecules; zero for none
};

/// Where a puff's histories begin. Without a direction they go all ways.
struct Nozzle {
    int cell;
    double r;
    double z;
    Real3 direction;  // along R, the third axis and Z
};

}  // namespace flumen::edge
