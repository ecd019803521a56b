// The numbers of a model that kernels need.
#pragma once

#include <cstdint>

namespace flumen::gk {

enum class Collisions : std::uint8_t { none, bgk, lbd, lorentz, landau };

struct Coefficients {
    double delta = 0;  // rho0 / L0
    double beta = 0;
    bool solves_a = false;
    double applied_field = 0;  // a uniform electric field along b

    // The rates at which the shortest waves are damped.
    double plane_damping = 0;
    double wave_damping = 0;   // a factor on `Stage::wave_rates`, which adds to that
    double along_damping = 0;  // over that of third-order upwinding
    double v_damping = 0;      // over the thermal speed by the distance between planes
    double buffer_damping = 0;
    int buffer_cells = 0;

    Collisions collisions = Collisions::none;
    double collision_rate = 0;     // 1 / tau, where all else, and the Coulomb logarithm, is 1
    double coulomb_logarithm = 0;  // zero for the formulas, which need the next two
    double density_unit = 0;       // m^-3
    double temperature_unit = 0;   // eV
};

struct GasView {
    int ions = 0;  // the species that its atoms make
    int electrons = 0;
    double mass_number = 0;
    double rate_unit = 0;    // turns a coefficient in m^3/s into the rate at the density n0
    double diffusivity = 0;  // zero if the collisions give it
    bool is_reflected = false;
};

}  // namespace flumen::gk
