// The state and the work arrays. Temperatures are in eV, energy densities in eV/m^3, and all else is SI.
#pragma once

#include <vector>

#include "exec/field_set.hpp"

namespace flumen::edge {

/// Those of one species of ion, with its electrons. In a mixture the first set is that of the whole plasma, and each
/// ion has another, from `of_ion` on.
namespace field {
enum : int {
    electron_temperature,
    potential,
    vorticity,
    current,
    neutral_density,
    density,
    velocity,
    ion_temperature,
    count
};
inline constexpr int vector_potential = count;  // where the model has it
FLUMEN_INLINE constexpr int of_ion(int ion) { return count + 1 + ion * count; }
// Conserved quantities stand in the places of their primitives.
enum : int { momentum = velocity, ion_energy = ion_temperature, electron_energy = electron_temperature };

inline std::vector<exec::FieldInfo> names() {
    return {{"electron_temperature", "eV"}, {"potential", "V"},  {"vorticity", "C/m^3"}, {"current", "A/m^2"},
            {"neutral_density", "m^-3"},    {"density", "m^-3"}, {"velocity", "m/s"},    {"ion_temperature", "eV"}};
}
}  // namespace field

/// Through each face, per second. Momentum is per unit of mass.
namespace flux {
enum : int {
    particles,
    momentum,
    ion_energy,
    electron_energy,
    electron_pressure,  // times b . A
    speed,              // of the fastest signal, times the area
    vorticity,
    // Only through the sides:
    exb,                // of volume
    current,            // diamagnetic; through a sheath, all of it
    pressure_gradient,  // the ions' part of the vorticity
    polarisation,       // that and the electric field's
    diffusing_charge,   // that part of the vorticity's flux
    reflected_energy,   // only from the wall: what fast atoms bring back to the ions
    field_energy,       // only into the wall: what the current gains on its way down to the wall's potential
    released,           // only from the wall, in a mixture: the atoms that recycle or are sputtered
    count
};
}  // namespace flux

/// In each cell or link.
namespace work {
enum : int {
    // The collision times, less their factor T^1.5 / n.
    electron_collisions,
    ion_collisions,
    // For whichever implicit system is being solved.
    unknown,
    right_side,
    image,
    link_flux,
    link_heating,
    ion_energy,
    link_temperature,  // of the electrons that the current carries
    // From the case's formulas.
    particle_source,
    momentum_source,
    electron_heating,
    ion_heating,
    current_source,
    // Reactions per atom and second, and what the electrons lose by them.
    ionisation_rate,
    exchange_rate,
    ionisation_loss,
    // Per volume and second.
    recombination,
    recombination_radiation,
    ionisation,
    pumping,
    radiation,
    power_to_neutrals,
    drift_work,
    held_particles,  // what keeps frozen fields as they are
    held_power,

    // Of kinetic neutrals.
    molecules,
    atom_error,
    // For the steady state: the vorticity's rate of change, and what it lacks of its definition.
    charging,
    vorticity_gap,
    count,
    // Two vectors, which are done with before the implicit systems need their places.
    flow = unknown,
    stretching = link_flux,
    // The mean flow and energy of the kinetic atoms that collide, until the ions of a mixture have shared them.
    atom_flow = unknown,
    atom_energy = right_side
};
}  // namespace work

}  // namespace flumen::edge
