// All that the kernels of one step see. A step solves (U - base) / h = F(star) + implicit terms for the new state U,
// where `star` is the state extrapolated to the new time.
#pragma once

#include "solvers/edge/mesh/view.hpp"
#include "solvers/edge/plasma/advection.hpp"
#include "solvers/edge/plasma/fields.hpp"

namespace flumen::edge {

/// One field, as a function of the place in it.
struct Values {
    double* data;

    FLUMEN_INLINE double& operator()(int place) const { return data[place]; }
};

struct Fields {
    exec::FieldView view;

    FLUMEN_INLINE Values operator[](int field) const { return {view.data + field * view.stride}; }
    /// The set that begins at `first`.
    FLUMEN_INLINE Fields from(int first) const { return {{(*this)[first].data, view.stride, view.count - first}}; }
    FLUMEN_INLINE Primitives primitives(int place) const {
        return {view(field::density, place), view(field::velocity, place), view(field::ion_temperature, place),
                view(field::electron_temperature, place)};
    }
};

/// What the magnetic drift of one species carries, for each unit of curl(b / B) . A.
struct Drifting {
    double particles = 0;
    double energy = 0;
};

/// For the part of the torus that is simulated. A fixed value that is zero is not fixed.
struct CoreBoundary {
    double particles = 0;
    double electron_power = 0;  // eV/s
    double ion_power = 0;
    Primitives fixed{};
    Drifting ions{};  // the means of what drifts into the core
    Drifting electrons{};
    double mean_potential = 0;  // of the cells beside it
};

struct Stage {
    GridView grid;
    Physics physics;
    CoreBoundary core;
    Fields star;
    Fields lagged;  // for the limits on implicit fluxes: `star`, or the last state where that would be unstable
    Fields base;
    Fields next;
    Fields flux;
    Fields work;
    Values node_potential;
    Values cell_coefficient;  // of an implicit system; those of the links follow in the same array
    Values link_coefficient;
    double h = 0;
    double time = 0;
    bool evaluates = false;  // the implicit terms too are taken at `star`

    // With one species, these are its density, its temperature and its work arrays of collision times.
    Values mass_density{};         // over physics.mass
    Values mass_temperature{};     // the mean of T / Z, by mass
    Values electron_conduction{};  // the collision times that give the right coefficients by Braginskii's formulas
    Values ion_conduction{};
    Values viscous_collisions{};

    void describe_one_species() {
        mass_density = star[field::density];
        mass_temperature = star[field::ion_temperature];
        electron_conduction = work[work::electron_collisions];
        ion_conduction = viscous_collisions = work[work::ion_collisions];
    }

    /// The atoms a second that leave the boundary face at `place`.
    FLUMEN_INLINE double released(const Boundary& boundary, int place) const {
        return physics.is_mixed ? flux[flux::released](place) : boundary.recycling * flux[flux::particles](place);
    }

    FLUMEN_INLINE double electron_time(int place) const {
        return work[work::electron_collisions](place) * power_1_5(star[field::electron_temperature](place)) /
               star[field::density](place);
    }
    FLUMEN_INLINE Opening opening(const Face& face, int k) const {
        const double rise = node_potential(grid.at(face.nodes[1], k)) - node_potential(grid.at(face.nodes[0], k));
        return {face.parallel_area, -face.circulation * rise, physics.drifts * face.curvature};
    }
    FLUMEN_INLINE void store(const Fluxes& fluxes, int place) const {
        flux[flux::particles](place) = fluxes.particles;
        flux[flux::momentum](place) = fluxes.momentum;
        flux[flux::ion_energy](place) = fluxes.ion_energy;
        flux[flux::electron_energy](place) = fluxes.electron_energy;
        flux[flux::electron_pressure](place) = fluxes.electron_pressure;
        flux[flux::speed](place) = fluxes.speed;
    }
};

}  // namespace flumen::edge
