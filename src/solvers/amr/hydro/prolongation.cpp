#include "solvers/amr/hydro/prolongation.hpp"

#include "solvers/amr/hydro/reconstruction.hpp"
#include "solvers/amr/mesh/foreach_halo.hpp"

namespace flumen::amr {
namespace {

/// `step` is the change from the parent's centre to an upper child's, along each axis.
FLUMEN_INLINE double change_to(int child, const Real3& step) {
    return ((child & 1) != 0 ? step[0] : -step[0]) + ((child & 2) != 0 ? step[1] : -step[1]) +
           ((child & 4) != 0 ? step[2] : -step[2]);
}

FLUMEN_INLINE double limited_step(double below, double centre, double above) {
    return 0.5 * half_slope(below, centre, above, monotonised_central_limiter);
}

FLUMEN_INLINE Conserved child_state(const Conserved& parent, const Vec<Real3, field::gas_count>& steps, int child) {
    Conserved u;
    FLUMEN_UNROLL
    for (int n = 0; n < field::gas_count; ++n) u[n] = parent[n] + change_to(child, steps[n]);
    return u;
}

/// The children's mass fractions stay within those of the parent and its neighbours.
FLUMEN_KERNEL void split_scalar(const CoarseCell& coarse, const GasView& gas, int scalar, const Real3& density_step,
                                int children) {
    const auto fraction = [&](int cell) { return gas.fields(scalar, cell) / gas.fields(field::density, cell); };
    const double density = gas.fields(field::density, coarse.index);
    const double centre = fraction(coarse.index);
    Real3 step{};
    double least = centre;
    double most = centre;
    double excess = 0;  // of the mass-weighted mean of the changes
    double reach = 0;
    FLUMEN_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const double below = fraction(coarse.below[axis]);
        const double above = fraction(coarse.above[axis]);
        step[axis] = limited_step(below, centre, above);
        least = smaller(least, smaller(below, above));
        most = larger(most, larger(below, above));
        excess += step[axis] * density_step[axis] / density;
        reach += std::fabs(step[axis]);
    }
    reach += std::fabs(excess);
    const double room = 0.999 * smaller(most - centre, centre - least);  // short of the bound, which may be zero
    const double scale = reach > room ? room / reach : 1;
    for (int child = 0; child < children; ++child)
        coarse.child(scalar, child) =
            (density + change_to(child, density_step)) * (centre + scale * (change_to(child, step) - excess));
}

template <int dimensions>
void prolong_in(const CubeJob& job, const GasView& gas) {
    foreach_coarse_cell("halo.prolong", job, [=] FLUMEN_DEVICE(const CoarseCell& coarse) {
        constexpr int children = 1 << dimensions;
        const Conserved parent = gas.conserved(coarse.index);
        Vec<Real3, field::gas_count> steps{};
        FLUMEN_UNROLL
        for (int n = 0; n < field::gas_count; ++n) {
            FLUMEN_UNROLL
            for (int axis = 0; axis < dimensions; ++axis)
                steps[n][axis] =
                    limited_step(gas.fields(n, coarse.below[axis]), parent[n], gas.fields(n, coarse.above[axis]));
        }

        bool physical = true;
        FLUMEN_UNROLL
        for (int child = 0; child < children; ++child) {
            const Conserved u = child_state(parent, steps, child);
            const bool has_pressure =
                gas.dual_energy || 2 * u[0] * u[4] > (1 + 1e-12) * (u[1] * u[1] + u[2] * u[2] + u[3] * u[3]);
            physical = physical && u[0] > 0 && has_pressure;
        }
        if (!physical) steps = {};

        FLUMEN_UNROLL
        for (int n = 0; n < field::gas_count; ++n) {
            FLUMEN_UNROLL
            for (int child = 0; child < children; child += 2)
                coarse.set_pair(n, child, parent[n] + change_to(child, steps[n]),
                                parent[n] + change_to(child + 1, steps[n]));
        }
        for (int scalar = field::gas_count; scalar < gas.fields.count; ++scalar)
            split_scalar(coarse, gas, scalar, steps[0], children);
    });
}

}  // namespace

void prolong_gas(const CubeJob& job, const GasView& gas) {
    (job.mesh.geometry.dimensions == 3 ? prolong_in<3> : prolong_in<2>)(job, gas);
}

}  // namespace flumen::amr
