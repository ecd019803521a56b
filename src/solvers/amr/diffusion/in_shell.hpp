// The diffusive fluxes and their divergence in (r, θ, φ).
#pragma once

#include "solvers/amr/diffusion/fluxes.hpp"
#include "solvers/amr/diffusion/inputs.hpp"
#include "solvers/amr/mesh/shell.hpp"

namespace flumen::amr {

/// At the lower face of a cell along `axis`, or at its centre for an axis of -1.
struct ShellMetric {
    Real3 inverse_lengths;
    double inverse_radius;
    double cosecant;  // zero on a pole
    double cotangent;

    FLUMEN_INLINE ShellMetric(const Geometry& geometry, const BlockKey& key, const Int3& at, int axis) {
        const Real3 centre = geometry.position(key, at);
        const Real3 inverse = geometry.inverse_spacing(key.level);
        const double half_angle = 0.5 / inverse[1];
        const double angle = centre[1] - (axis == 1 ? half_angle : 0);
        const double sine = std::sin(angle);
        cosecant = sine > 1e-9 ? 1 / sine : 0;
        inverse_radius = 1 / (centre[0] - (axis == 0 ? 0.5 / inverse[0] : 0));
        inverse_lengths = {inverse[0], inverse[1] * inverse_radius, inverse[2] * inverse_radius * cosecant};
        // The last factor leaves a rigid rotation with no stress.
        cotangent = std::cos(angle) * cosecant * (axis == 1 ? std::tan(half_angle) / half_angle : 1);
    }
};

/// Through the lower face of the cell `at`.
template <class Term, int axis, class At>
FLUMEN_KERNEL Vec<double, Term::outputs> flux_in_shell(const At& inputs, const Geometry& geometry, const BlockKey& key,
                                                       const Int3& at) {
    const ShellMetric metric(geometry, key, at, axis);
    return Term::template flux<axis>(
        Curved < Face<axis, At>,
        Term::inputs == 4 > {{inputs, metric.inverse_lengths}, metric.inverse_radius, metric.cotangent});
}

/// The rates of one cell. Momentum along φ is levered, so that the angular momentum is conserved.
template <class Term>
struct ShellDivergence {
    const InPatch<Term::inputs>& inputs;
    const Geometry& geometry;
    const BlockKey& key;
    Int3 at;
    ShellCell cell{geometry, key, at};
    Vec<double, Term::outputs> rate{};

    FLUMEN_KERNEL Vec<double, Term::outputs> find() {
        add_inflow<0>();
        add_inflow<1>();
        if (geometry.dimensions == 3) add_inflow<2>();
        if constexpr (Term::process == process::viscosity) add_turning_of_stress();
        return rate;
    }

    template <int axis>
    FLUMEN_KERNEL void add_inflow() {
        FLUMEN_UNROLL
        for (int side = 0; side < 2; ++side) {
            Int3 above = at;
            above[axis] += side;
            const InPatch<Term::inputs> there{inputs.inputs, inputs.stride, inputs.place + side * inputs.stride[axis]};
            const auto flux = flux_in_shell<Term, axis>(there, geometry, key, above);
            FLUMEN_UNROLL
            for (int n = 0; n < Term::outputs; ++n) {
                const bool levered = Term::first_output + n == field::momentum + 2;
                rate[n] += (1 - 2 * side) * flux[n] * cell.area(2 * axis + side, levered) / cell.volume(levered);
            }
            if constexpr (Term::process == process::resistivity && axis < 2) add_turning_of_field<axis>(flux, above);
        }
    }

    /// From the faces, so that a field with no current there is steady. On a pole they hold half of J_r.
    template <int axis>
    FLUMEN_KERNEL void add_turning_of_field(const Vec<double, Term::outputs>& flux, const Int3& above) {
        const bool is_pole = axis == 1 && ShellMetric(geometry, key, above, 1).cosecant == 0;
        const double factor = (is_pole ? 1 : 0.5) * cell.inverse_radius() * (axis == 0 ? 1 : cell.cotangent());
        for (int component = axis + 1; component < 3; ++component) rate[1 + component] += factor * flux[1 + component];
    }

    FLUMEN_KERNEL void add_turning_of_stress() {
        const ShellMetric metric(geometry, key, at, -1);
        const Curved<Centre<InPatch<Term::inputs>>, true> centre{
            {inputs, metric.inverse_lengths}, metric.inverse_radius, metric.cotangent};
        const auto polar = Term::template flux<1>(centre);
        const auto around = Term::template flux<2>(centre);
        rate[0] += cell.inverse_radius() * (polar[1] + around[2]);
        rate[1] += cell.inverse_radius() * (metric.cotangent * around[2] - polar[0]);
    }
};

}  // namespace flumen::amr
