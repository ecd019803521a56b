// The stage of the march that brings a plane into the tile.
#pragma once

#include "solvers/amr/hydro/kernels/march.hpp"
#include "solvers/amr/mesh/shell.hpp"

namespace flumen::amr {

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
FLUMEN_KERNEL void March<T, magnetism, dimensions, in_shell>::measure_cells() const {
    tile_.foreach_place(ring(), [&](Place p, int i, int j) {
        const BlockKey& key = job_.mesh.leaves[leaf_].key;
        // Beyond a mirror the curvature must be the image of that inside, or the gas would leak.
        const Geometry& geometry = job_.mesh.geometry;
        Int3 at{x0_ + i, y0_ + j, 0};
        Vec<double, 2> signs{1, 1};
        FLUMEN_UNROLL
        for (int axis = 0; axis < 2; ++axis) {
            const int side = int{at[axis] >= 0};
            const int face = 2 * axis + side;
            if (at[axis] != (side == 0 ? -1 : block()) || job_.in.strata.folds[face] != Fold::mirror ||
                job_.mesh.beside[leaf_ * direction_count + direction_of_face(face)] != Beside::wall)
                continue;
            at[axis] += 1 - 2 * side;
            signs[axis] = -1;
        }
        const ShellCell cell(geometry, key, at);
        const Real3 inverse = inverse_lengths(geometry, key, at);
        Shared<4>{plane(metric_at)}.write(
            p, {signs[0] * cell.inverse_radius(), signs[0] * signs[1] * cell.cotangent(), inverse[1], inverse[2]});
        for (int n = 0; n < 2 * face_count; ++n)
            metric()(4 + n, p) = cell.area(n / 2, n % 2 == 1) / cell.volume(n % 2 == 1);
    });
}

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
FLUMEN_KERNEL void March<T, magnetism, dimensions, in_shell>::load(int dk) {
    const Int3 corner{x0_, y0_, k_ + dk};
    const auto to = primitives<stored>(dk);
    const exec::FieldView in = job_.in.fields;
    tile_.foreach_cell(job_.mesh, leaf_, corner, [&](Place p, int /*i*/, int /*j*/, std::ptrdiff_t index) {
        to.write(p, exec::on_gpu ? to_primitives(read_state(in, index)) : read_state(in, index));
    });
    if constexpr (!exec::on_gpu)
        tile_.template sweep<&March::convert>(*this,
                                              {-halo_width, tile_.nx + halo_width, -halo_width, tile_.ny + halo_width});
    if (job_.in.dual_energy)
        tile_.foreach_cell(job_.mesh, leaf_, corner, [&](Place p, int /*i*/, int /*j*/, std::ptrdiff_t index) {
            to(4, p) = job_.in.gas.pressure_from_entropy(to(0, p), in(job_.in.flow_count, index));
        });
    if (!has_gravity()) return;
    const Int3 first = job_.mesh.geometry.in_domain(job_.mesh.leaves[leaf_].key, corner);
    const Strata& table = job_.in.strata;
    const auto look_up = [&](int i, int j) {
        const Stratum found = table.at(job_.mesh.geometry, level_, {first[0] + i, first[1] + j, first[2]});
        return Real3{found.density, found.pressure, found.potential};
    };
    const Shared<3> layer = strata(dk);
    if (!exec::on_gpu && !table.is_radial && table.vector[0] == 0) {  // the CPU gains by looking up whole rows
        for (int j = -halo_width; j < tile_.ny + halo_width; ++j) {
            const Real3 row = look_up(0, j);
            tile_.foreach_place({-halo_width, tile_.nx + halo_width, j, j + 1},
                                [&](Place p, int /*i*/, int /*j*/) { layer.write(p, row); });
        }
        return;
    }
    tile_.foreach_cell(job_.mesh, leaf_, corner,
                       [&](Place p, int i, int j, std::ptrdiff_t /*index*/) { layer.write(p, look_up(i, j)); });
}

}  // namespace flumen::amr
