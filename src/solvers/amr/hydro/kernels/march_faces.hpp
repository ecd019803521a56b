// The stage of the march that finds the states on both sides of each face, half a step ahead.
#pragma once

#include "solvers/amr/hydro/curvature.hpp"
#include "solvers/amr/hydro/kernels/march.hpp"

namespace flumen::amr {

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
template <int axis, bool stratified>
FLUMEN_KERNEL void March<T, magnetism, dimensions, in_shell>::find_slopes(Place p, const Values& w, double courant,
                                                                          Slopes& slopes) const {
    const Values below = beside(p, axis, -1);
    const Values above = beside(p, axis, 1);
    Values& half = slopes.half[axis];
    FLUMEN_UNROLL
    for (int n = 0; n < width; ++n) half[n] = half_slope(below[n], w[n], above[n], job_.limiter);
    if constexpr (stratified) {
        slopes.layers[axis] = layering({stratum(p, axis, -1), stratum(p, axis, 0), stratum(p, axis, 1)},
                                       {below[0], w[0], above[0]}, {below[4], w[4], above[4]}, job_.limiter);
        half[0] = slopes.layers[axis].density_half;
        half[4] = slopes.layers[axis].pressure_half;
    }
    if constexpr (on_faces) {
        // The mean of these central differences over a face's two cells is the curl of edge fields.
        constexpr int a = (axis + 1) % 3;
        constexpr int b = (axis + 2) % 3;
        half[field::magnetic + axis] = primitives<stored>(0)(width + axis, p);
        slopes.induced[a] += 0.25 * courant * (electric_field(above, b) - electric_field(below, b));
        slopes.induced[b] -= 0.25 * courant * (electric_field(above, a) - electric_field(below, a));
    }
}

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
template <int axis, bool stratified>
FLUMEN_KERNEL void March<T, magnetism, dimensions, in_shell>::add_to_prediction(Values& next, const Values& w,
                                                                                const Slopes& slopes,
                                                                                double courant) const {
    const double inverse_density = exec::reciprocal(w[0]);
    if constexpr (stratified) next[1 + axis] += courant * inverse_density * slopes.layers[axis].borne_half;
    if constexpr (has_field) add_magnetic_change<axis>(next, w, slopes.half[axis], courant, inverse_density);
    if constexpr (magnetism == Magnetism::cleaned) {
        next[field::magnetic + axis] -= courant * job_.cleaning_speed * slopes.half[axis][field::cleaning];
        next[field::cleaning] -= courant * job_.cleaning_speed * slopes.half[axis][field::magnetic + axis];
    }
}

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
template <int axis, bool stratified>
FLUMEN_KERNEL void March<T, magnetism, dimensions, in_shell>::set_faces(Place p, const Values& w, const Values& next,
                                                                        const Slopes& slopes) {
    const auto face = [&](double side) {
        Values values;
        FLUMEN_UNROLL
        for (int n = 0; n < width; ++n) {
            const bool is_normal = on_faces && n == field::magnetic + axis;
            values[n] = (is_normal ? w[n] + slopes.induced[axis] : next[n]) + side * slopes.half[axis][n];
        }
        if constexpr (stratified) {
            values[0] = larger(values[0] + slopes.layers[axis].density_bend, least_face_share * w[0]);
            values[4] = larger(values[4] + slopes.layers[axis].pressure_bend, least_face_share * w[4]);
        }
        return values;
    };
    right_states(axis).write(p, face(-1));
    if constexpr (axis == 2) {
        faces(2).write(p, own<width>(behind_at).read(p));
        own<width>(behind_at).write(p, face(1));
    } else {
        faces(axis).write(p + step(axis), face(1));
    }
}

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
template <bool stratified>
FLUMEN_KERNEL void March<T, magnetism, dimensions, in_shell>::reconstruct(Place p) {
    const Real3 factor = courant(job_.predictor_dt, p);
    const Values w = primitives(0).read(p);
    Slopes slopes{};
    find_slopes<0, stratified>(p, w, factor[0], slopes);
    find_slopes<1, stratified>(p, w, factor[1], slopes);
    if constexpr (is_3d) find_slopes<2, stratified>(p, w, factor[2], slopes);

    const Primitive gas = predict<dimensions>(
        gas_of(w), {gas_of(slopes.half[0]), gas_of(slopes.half[1]), gas_of(slopes.half[2])}, factor, job_.in.gas.gamma);
    Values next = w;
    FLUMEN_UNROLL
    for (int n = 0; n < field::gas_count; ++n) next[n] = gas[n];
    add_to_prediction<0, stratified>(next, w, slopes, factor[0]);
    add_to_prediction<1, stratified>(next, w, slopes, factor[1]);
    if constexpr (is_3d) add_to_prediction<2, stratified>(next, w, slopes, factor[2]);

    if constexpr (in_shell) {
        const Curvature curvature{metric()(0, p), metric()(1, p)};
        add_turning(next, w, curvature, 0.5 * job_.predictor_dt, job_.in.gas.gamma, job_.cleaning_speed);
        own<width>(sources_at)
            .write(p, curvature_sources(next, next[4] - strata(0)(1, p), curvature, job_.cleaning_speed));
    }

    set_faces<0, stratified>(p, w, next, slopes);
    set_faces<1, stratified>(p, w, next, slopes);
    if constexpr (is_3d) set_faces<2, stratified>(p, w, next, slopes);
    if constexpr (on_faces)
        cell_fields().write(p, {electric_field(next, 0), electric_field(next, 1), electric_field(next, 2)});
    if constexpr (stratified) own<1>(extra_density_at)(0, p) = next[0] - strata(0)(0, p);
}

}  // namespace flumen::amr
