// Collisions among any number of species, in Zhdanov's 21-moment closure (Zhdanov 2002, chapter 8), along the field.
#pragma once

#include <vector>

#include "solvers/edge/plasma/stage.hpp"

namespace flumen::edge {

/// What the closure holds for each species. Forces are in eV/m^4, and powers in eV/(m^3 s).
namespace part {
enum : int {
    // Given.
    density,
    velocity,
    temperature,
    gradient,  // of that
    // Found.
    force,
    heating,
    heat_flux,
    conductivity,   // if all species have the same gradient
    thermal_force,  // for that gradient at 1 eV/m
    electron_drag,  // the force if only the electrons move, at 1 m/s
    viscosity,
    drag,      // the sum of its coefficients of friction
    exchange,  // and of heat exchange
    // For `relax`.
    capacity,
    excess,
    count
};
}  // namespace part

struct Parts {
    exec::FieldView view;

    FLUMEN_INLINE double& operator()(int species, int which, int place) const {
        return view(species * part::count + which, place);
    }
};

class Closure {
public:
    struct Particle {
        double mass;
        double charge;
    };
    /// The collision integrals of one species with another, over n n' lnL / T^1.5 at their mean temperature T.
    struct Pair {
        double own_flow[3][3];  // M and N
        double other_flow[3][3];
        double own_stress[2][2];  // P and G
        double other_stress[2][2];
        double heat;
        double own_weight;  // in that mean
        double charges;
        double mass;
        Vec<int, 2> nth;  // the species of the pair that has this place in a packed triangle
    };
    enum class Relaxed : bool { flows, temperatures };

    /// The first of `ions` is the main one, and the electrons come after the last. `physics` gives the fixed Coulomb
    /// logarithm, if any, and the factor on the electrons' heat exchange.
    Closure(std::vector<Particle> ions, const Physics& physics, int cells);

    Parts parts() const { return {parts_.view()}; }
    void close() const;
    /// Replaces each excess with x, where capacity x + (what x loses by collisions) = excess. Electrons have no flow.
    void relax(Relaxed what) const;

private:
    int species_;
    int cells_;
    double coulomb_logarithm_;
    exec::Array<Pair> pairs_;
    exec::FieldSet parts_;
};

}  // namespace flumen::edge
