// The stages of the march that find the fluxes through the faces and, under constrained transport, E on the edges.
#pragma once

#include "solvers/amr/hydro/kernels/march.hpp"
#include "solvers/amr/mhd/hlld.hpp"

namespace flumen::amr {

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
template <int axis, Riemann riemann>
FLUMEN_KERNEL auto March<T, magnetism, dimensions, in_shell>::flux(const Values& left, const Values& right) const
    -> Values {
    const IdealGas& gas = job_.in.gas;
    if constexpr (has_field) {
        constexpr int along = field::magnetic + axis;
        double normal = 0.5 * (left[along] + right[along]);
        if constexpr (!on_faces) normal -= 0.5 * (right[field::cleaning] - left[field::cleaning]);
        using Solver = std::conditional_t<riemann == Riemann::hll, MagneticHll, Hlld>;
        const Magnetised found = Solver::template flux<axis>(FaceGas::from<axis>(left, normal, gas),
                                                             FaceGas::from<axis>(right, normal, gas), normal);
        Values f;
        FLUMEN_UNROLL
        for (int n = 0; n < field::magnetic + 3; ++n) f[n] = found[n];
        if constexpr (on_faces) {
            f[along] = upwind_share(2 * courant(job_.dt)[axis] * f[0] * exec::reciprocal(left[0] + right[0]));
        } else {  // Dedner et al. 2002, with ψ over the cleaning speed
            f[along] = 0.5 * job_.cleaning_speed *
                       (left[field::cleaning] + right[field::cleaning] - (right[along] - left[along]));
            f[field::cleaning] = job_.cleaning_speed * normal;
        }
        return f;
    } else {
        using Solver = std::conditional_t<riemann == Riemann::hll, Hll, Hllc>;
        return Solver::template flux<axis>(gas_of(left), gas_of(right), gas);
    }
}

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
template <int axis>
FLUMEN_KERNEL void March<T, magnetism, dimensions, in_shell>::balance(Place p) {
    const Stratum below = stratum(p, axis, -1);
    const Stratum here = stratum(p, axis, 0);
    faces(axis)(field::momentum + axis, p) -= 0.5 * (below.pressure + here.pressure);
    faces(axis)(field::energy, p) += faces(axis)(field::density, p) * 0.5 * (below.potential + here.potential);
}

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
template <int axis>
FLUMEN_KERNEL void March<T, magnetism, dimensions, in_shell>::find_fluxes() {
    const Area own_faces{0, tile_.nx + int{axis == 0}, 0, tile_.ny + int{axis == 1}};
    const Area all = on_faces ? Area{axis == 0 ? 0 : -1, tile_.nx + 1, axis == 1 ? 0 : -1, tile_.ny + 1} : own_faces;
    job_.riemann == Riemann::hll ? tile_.template sweep<&March::solve<axis, Riemann::hll>>(*this, all)
                                 : tile_.template sweep<&March::solve<axis, Riemann::hllc>>(*this, all);
    if (job_.first_order != nullptr)
        tile_.foreach_place(all, [&](Place p, int i, int j) {
            const auto is_flagged = [&](int back) {
                return job_.first_order[job_.mesh.cell(leaf_, x0_ + i - (axis == 0 ? back : 0),
                                                       y0_ + j - (axis == 1 ? back : 0), k_ - (axis == 2 ? back : 0))] >
                       0;
            };
            if (is_flagged(0) || is_flagged(1))
                faces(axis).write(p, flux<axis, Riemann::hll>(beside(p, axis, -1), beside(p, axis, 0)));
        });
    if (axis != 2 && (k_ < 0 || k_ == block())) return;
    if (has_gravity()) tile_.template sweep<&March::balance<axis>>(*this, own_faces);
    keep_fluxes<axis>(own_faces);
}

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
template <int axis>
FLUMEN_KERNEL void March<T, magnetism, dimensions, in_shell>::keep_fluxes(const Area& area) const {
    if (job_.mass_fluxes.values != nullptr)
        tile_.foreach_place(area, [&](Place p, int i, int j) {
            job_.mass_fluxes(leaf_, axis, x0_ + i, y0_ + j, k_) = faces(axis)(field::density, p);
        });
    for (int side = 0; side < 2 && job_.registers.own_count > 0; ++side) {
        const int number = job_.registers.of_face[leaf_ * face_count + 2 * axis + side];
        const int at = side * block() - (axis == 0 ? x0_ : (axis == 1 ? y0_ : k_));
        if (number < 0 || at != (axis == 2 ? 0 : side * (axis == 0 ? tile_.nx : tile_.ny))) continue;
        const Area line{axis == 0 ? at : 0, axis == 0 ? at + 1 : tile_.nx, axis == 1 ? at : 0,
                        axis == 1 ? at + 1 : tile_.ny};
        tile_.foreach_place(line, [&](Place p, int i, int j) {
            const int place = place_on_face(job_.mesh.geometry, axis, {x0_ + i, y0_ + j, k_});
            FLUMEN_UNROLL
            for (int n = 0; n < refluxed; ++n)
                job_.registers(number, n, place) =
                    on_faces && n >= field::magnetic && n < field::magnetic + 2 ? 0 : faces(axis)(n, p);
        });
    }
}

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
template <int along>
FLUMEN_KERNEL void March<T, magnetism, dimensions, in_shell>::find_flat_edge(Place p) {
    constexpr int across = 1 - along;
    const auto kept = own<3>(wings_at + 3 * along);
    const EdgeWing here = wing<across, along>(p);
    edges()(along, p) = edge_field(kept.read(p), here, edge_face<2, along>(p - step(across)), edge_face<2, along>(p));
    kept.write(p, here);
}

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
FLUMEN_KERNEL void March<T, magnetism, dimensions, in_shell>::find_edges(Place p) {
    edges()(2, p) = edge_field(wing<0, 2>(p - step(1)), wing<0, 2>(p), edge_face<1, 2>(p - 1), edge_face<1, 2>(p));
    if constexpr (is_3d) {
        find_flat_edge<0>(p);
        find_flat_edge<1>(p);
    }
}

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
FLUMEN_KERNEL void March<T, magnetism, dimensions, in_shell>::keep_edges() const {
    tile_.foreach_place({0, tile_.nx + 1, 0, tile_.ny + 1}, [&](Place p, int i, int j) {
        const Int3 at{x0_ + i, y0_ + j, k_};
        FLUMEN_UNROLL
        for (int axis = is_3d ? 0 : 2; axis < 3; ++axis) {
            const bool is_own = axis == 0 ? i < tile_.nx : (axis == 1 ? j < tile_.ny : k_ < block());
            if (is_own && job_.skins.holds(axis, at)) job_.skins(leaf_, axis, at) = edges()(axis, p);
        }
        if (is_3d || !job_.skins.holds(2, at)) return;
        const auto of_cell = [&](Place cell) { return electric_field(primitives(0).read(cell), 2); };
        const double sum = (of_cell(p) + of_cell(p - 1)) + (of_cell(p - step(1)) + of_cell(p - step(1) - 1));
        job_.skins.half_step()(leaf_, 2, at) = job_.predictor_dt > 0 ? 0.125 * sum : 0;
    });
}

}  // namespace flumen::amr
