// The stages of the march that add up the change of each cell, and store its new state.
#pragma once

#include "solvers/amr/hydro/kernels/march.hpp"

namespace flumen::amr {

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
template <int side>
FLUMEN_KERNEL void March<T, magnetism, dimensions, in_shell>::add_across(Place p, Vec<double, stored>& change,
                                                                         const Real3& factor) const {
    FLUMEN_UNROLL
    for (int n = 0; n < refluxed; ++n) change[n] += (side == 0 ? 1 : -1) * weight(p, 4, n) * faces(2)(n, p);
    if constexpr (on_faces) {
        const auto e = edges();
        const double inward = side == 0 ? factor[2] : -factor[2];
        FLUMEN_UNROLL
        for (int upper = 0; upper < 2; ++upper) {
            change[field::magnetic + 3 * upper] -= inward * e(1, p + upper);
            change[field::magnetic + 3 * upper + 1] += inward * e(0, p + upper * step(1));
        }
        change[field::magnetic + 3 * side + 2] =
            factor[1] * (e(0, p + step(1)) - e(0, p)) - factor[0] * (e(1, p + 1) - e(1, p));
    }
}

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
template <bool stratified>
FLUMEN_KERNEL void March<T, magnetism, dimensions, in_shell>::begin(Place p) {
    const Real3 factor = courant(job_.dt);
    Vec<double, stored> change{};
    FLUMEN_UNROLL
    for (int n = 0; n < refluxed; ++n) change[n] = inflow<0>(p, n) + inflow<1>(p, n);
    if constexpr (in_shell) {
        FLUMEN_UNROLL
        for (int n = 0; n < width; ++n) change[n] += job_.dt * own<width>(sources_at)(n, p);
    }
    if constexpr (on_faces) {
        FLUMEN_UNROLL
        for (int upper = 0; upper < 2; ++upper) {
            const Place x_face = p + upper;
            const Place y_face = p + upper * step(1);
            change[field::magnetic + 3 * upper] = factor[1] * (edges()(2, x_face) - edges()(2, x_face + step(1)));
            change[field::magnetic + 3 * upper + 1] = factor[0] * (edges()(2, y_face + 1) - edges()(2, y_face));
        }
        if constexpr (!is_3d) change[field::magnetic + 5] = change[field::magnetic + 2];
    }
    if constexpr (is_3d) add_across<0>(p, change, factor);
    if constexpr (stratified) {
        FLUMEN_UNROLL
        for (int axis = 0; axis < dimensions; ++axis)
            change[field::momentum + axis] -= 0.5 * factor[axis] * own<1>(extra_density_at)(0, p) *
                                              (stratum(p, axis, 1).potential - stratum(p, axis, -1).potential);
    }
    own<stored>(change_at).write(p, change);
}

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
template <bool blends>
FLUMEN_KERNEL void March<T, magnetism, dimensions, in_shell>::finish(Place p, Place i, int j) {
    const std::ptrdiff_t index = first_cell_ + i + std::ptrdiff_t{j} * block();
    Vec<double, stored> change = own<stored>(change_at).read(p);
    if constexpr (is_3d) add_across<1>(p, change, courant(job_.dt));
    // The CPU always has this plane, and a select there is cheaper than a branch.
    const double potential = exec::on_gpu && !has_gravity() ? 0 : strata(is_3d ? -1 : 0)(2, p);
    change[field::energy] -= (has_gravity() ? potential : 0.0) * change[field::density];

    Vec<double, stored> u = read_state(job_.in.fields, index);
    FLUMEN_UNROLL
    for (int n = 0; n < stored; ++n) u[n] += change[n];
    if constexpr (magnetism == Magnetism::cleaned)
        u[field::cleaning] *= exec::reciprocal(1 + job_.cleaning_rate * job_.dt);
    if constexpr (blends) {
        const Vec<double, stored> start = read_state(job_.start, index);
        FLUMEN_UNROLL
        for (int n = 0; n < stored; ++n) u[n] += job_.blend * (start[n] - u[n]);
    }
    FLUMEN_UNROLL
    for (int n = 0; n < in_state; ++n) job_.out(n, index) = u[n];

    const Vec<double, stored> w = to_primitives(u);
    const Real3 inverse_spacing = courant(1, p);
    double rate = 0;
    if constexpr (has_field)
        rate = signal_rate(job_.in.gas, gas_of(w), {w[5], w[6], w[7]}, inverse_spacing);
    else
        rate = job_.in.gas.signal_rate(gas_of(w), inverse_spacing);
    const double without_pressure = rate_without_pressure(gas_of(u));
    own<1>(rate_at)(0, p) = larger(own<1>(rate_at)(0, p), job_.in.dual_energy ? without_pressure : rate);
}

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
FLUMEN_KERNEL void March<T, magnetism, dimensions, in_shell>::finish_plane() {
    first_cell_ = job_.mesh.cell(leaf_, x0_, y0_, is_3d ? k_ - 1 : 0);
    job_.blend != 0 ? tile_.template sweep_rows<&March::finish<true>>(*this, inner())
                    : tile_.template sweep_rows<&March::finish<false>>(*this, inner());
}

}  // namespace flumen::amr
