#include "solvers/amr/hydro/scalars.hpp"

#include "solvers/amr/hydro/kernels/march_job.hpp"
#include "solvers/amr/hydro/reconstruction.hpp"
#include "solvers/amr/mesh/foreach_patch.hpp"
#include "solvers/amr/mesh/reflux.hpp"

namespace flumen::amr {
namespace {

struct Advection {
    const Patch& patch;
    const ScalarJob& job;
    const Registers& registers;
    int scalar;
    Real3 inverse_spacing = patch.mesh.geometry.inverse_spacing(patch.key.level);
    double* fraction = patch.temporary(0);
    double* predicted = patch.temporary(1);
    double* kept = patch.temporary(2);  // share of the slopes
    double* flux = patch.temporary(3);

    FLUMEN_KERNEL double half(int p, int axis) const {
        return half_slope(fraction[p - patch.stride(axis)], fraction[p], fraction[p + patch.stride(axis)], job.limiter);
    }

    /// Hancock's predictor. Where a face that gas leaves through would pass the range of the neighbours, the
    /// slopes are cut back, and the change with them; what stays in the cell then keeps to that range too.
    FLUMEN_KERNEL void predict() const {
        patch.foreach_cell(2, [&](int p, int cell) {
            fraction[p] = job.in(scalar, cell) * exec::reciprocal(job.in(field::density, cell));
        });
        patch.foreach_cell(1, [&](int p, int cell) {
            double change = 0;
            double highest = 0;  // of the steps from the centre to those faces
            double lowest = 0;
            double room_above = 0;
            double room_below = 0;
            FLUMEN_UNROLL
            for (int axis = 0; axis < 3; ++axis) {
                const double momentum = job.in(field::momentum + axis, cell);
                const double below = fraction[p - patch.stride(axis)] - fraction[p];
                const double above = fraction[p + patch.stride(axis)] - fraction[p];
                const double downwind = momentum > 0 ? half(p, axis) : -half(p, axis);
                change -= std::fabs(momentum) * inverse_spacing[axis] * downwind;
                highest = larger(highest, downwind);
                lowest = smaller(lowest, downwind);
                room_above = larger(room_above, larger(below, above));
                room_below = smaller(room_below, smaller(below, above));
            }
            change *= job.predictor_dt * exec::reciprocal(job.in(field::density, cell));
            const double cut_above = highest + change > room_above ? room_above / (highest + change) : 1;
            const double cut_below = lowest + change < room_below ? room_below / (lowest + change) : 1;
            kept[p] = smaller(cut_above, cut_below);
            predicted[p] = fraction[p] + kept[p] * change;
        });
    }

    template <int axis>
    FLUMEN_KERNEL void sweep() const {
        const int step = patch.stride(axis);
        patch.foreach_place({}, {axis == 0, axis == 1, axis == 2}, [&](int p, const Int3& at) {
            const double mass_flux = job.mass_fluxes(patch.leaf, axis, at[0], at[1], at[2]);
            const double from_below = predicted[p - step] + kept[p - step] * half(p - step, axis);
            const double from_above = predicted[p] - kept[p] * half(p, axis);
            flux[p] = mass_flux * (mass_flux > 0 ? from_below : from_above);
        });
        save_at_jumps(axis);

        const double factor = (1 - job.blend) * job.dt * inverse_spacing[axis];
        const Link own = patch.mesh.links[patch.leaf * direction_count + no_direction];
        patch.foreach_place({}, {}, [&](int p, const Int3& at) {
            const int cell = own.cell(at[0], at[1], at[2]);
            const double before =
                axis > 0 ? job.out(scalar, cell)
                         : job.in(scalar, cell) + job.blend * (job.start(scalar, cell) - job.in(scalar, cell));
            job.out(scalar, cell) = before + factor * (flux[p] - flux[p + step]);
        });
    }

    FLUMEN_KERNEL void save_at_jumps(int axis) const {
        const Geometry& geometry = patch.mesh.geometry;
        for (int side = 0; side < 2; ++side) {
            const int number = registers.of_face[patch.leaf * face_count + 2 * axis + side];
            if (number < 0 || patch.first[axis] + side * patch.edge != side * geometry.block()) continue;
            Int3 below{};
            Int3 above{};
            below[axis] = -side * patch.edge;
            above[axis] = side * patch.edge + 1 - patch.edge;
            patch.foreach_place(below, above, [&](int p, const Int3& at) {
                registers(number, scalar - job.first, place_on_face(geometry, axis, at)) = flux[p];
            });
        }
    }
};

}  // namespace

ScalarJob scalar_job(Mesh& mesh, const MarchJob& flow, exec::Array<double>& storage, const int* only_where) {
    const int first = flow.in.flow_count;
    return {flow.in.fields,   flow.start,
            flow.out,         first,
            flow.mass_fluxes, flow.limiter,
            flow.dt,          flow.predictor_dt,
            flow.blend,       mesh.jumps().registers(storage, flow.out.count - first),
            only_where};
}

void advect_scalars(const Mesh& mesh, const ScalarJob& job) {
    foreach_patch("scalars.update", mesh, {.halo = 2, .temporaries = 4}, [=] FLUMEN_DEVICE(const Patch& patch) {
        if (job.only_where != nullptr && job.only_where[patch.leaf] == 0) return;
        for (int scalar = job.first; scalar < job.in.count; ++scalar) {
            const Advection advection{patch, job, job.registers, scalar};
            advection.predict();
            advection.sweep<0>();
            advection.sweep<1>();
            if (patch.is_3d()) advection.sweep<2>();
        }
    });
}

void reflux_scalars(Mesh& mesh, const ScalarJob& job) {
    mesh.jumps().exchange(job.registers);
    reflux("scalars.reflux", {mesh.view(), job.registers, job.out, job.first, (1 - job.blend) * job.dt, job.only_where},
           [=] FLUMEN_DEVICE(int /*leaf*/, const Int3& /*at*/, int /*cell*/, double /*change*/) {});
}

}  // namespace flumen::amr
