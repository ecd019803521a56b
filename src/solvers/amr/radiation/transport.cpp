#include "solvers/amr/radiation/transport.hpp"

#include "solvers/amr/mesh/foreach_halo.hpp"
#include "solvers/amr/mesh/foreach_patch.hpp"
#include "solvers/amr/mesh/reflux.hpp"
#include "solvers/amr/radiation/closure.hpp"

namespace flumen::amr {
namespace {

/// The closed light of a patch and the cells around it.
template <bool casts_shadows>
struct LightPatch {
    static constexpr PatchShape shape{.halo = 1, .temporaries = 5, .adds_up = true};

    const Patch& patch;
    const LightJob& job;
    Vec<double*, 5> held{patch.temporary(0), patch.temporary(1), patch.temporary(2), patch.temporary(3),
                         patch.temporary(4)};
    Real3 inverse_spacing = patch.mesh.geometry.inverse_spacing(patch.key.level);

    FLUMEN_KERNEL void load() const {
        patch.foreach_cell(1, [&](int p, int cell) {
            const ClosedLight light(Light{job.in(0, cell), job.in(1, cell), job.in(2, cell), job.in(3, cell)});
            held[0][p] = light.density;
            FLUMEN_UNROLL
            for (int axis = 0; axis < 3; ++axis) held[1 + axis][p] = light.drift[axis];
            held[4][p] = light.root;
        });
    }

    FLUMEN_KERNEL ClosedLight at(int p) const { return {held[0][p], {held[1][p], held[2][p], held[3][p]}, held[4][p]}; }
    FLUMEN_KERNEL Light flux_below(int p, int axis) const {
        return light_flux<casts_shadows>(at(p - patch.stride(axis)), at(p), axis);
    }

    FLUMEN_KERNEL void update() const {
        const Int3 strides{patch.stride(0), patch.stride(1), patch.stride(2)};
        patch.foreach_cell(0, [&](int p, int cell) {
            Light after = at(p).state();
            FLUMEN_UNROLL
            for (int axis = 0; axis < 3; ++axis) {
                const Light entering = light_flux<casts_shadows>(at(p - strides[axis]), at(p), axis);
                const Light leaving = light_flux<casts_shadows>(at(p), at(p + strides[axis]), axis);
                FLUMEN_UNROLL
                for (int n = 0; n < 4; ++n) after[n] += job.reach * inverse_spacing[axis] * (entering[n] - leaving[n]);
            }
            FLUMEN_UNROLL
            for (int n = 0; n < 4; ++n) job.out(n, cell) = after[n];
        });
    }

    /// Saves the fluxes at level jumps, and returns the density that has gone through walls.
    template <int axis>
    FLUMEN_KERNEL double at_ends(const Registers& registers) const {
        const Geometry& geometry = patch.mesh.geometry;
        double escaped = 0;
        for (int side = 0; side < 2; ++side) {
            const int number = registers.of_face[patch.leaf * face_count + 2 * axis + side];
            const bool is_wall =
                patch.mesh.beside[patch.leaf * direction_count + direction_of_face(2 * axis + side)] == Beside::wall;
            if ((number < 0 && !is_wall) || patch.first[axis] + side * patch.edge != side * geometry.block()) continue;
            Int3 below{};
            Int3 above{};
            below[axis] = -side * patch.edge;
            above[axis] = side * patch.edge + 1 - patch.edge;
            patch.foreach_place(below, above, [&](int p, const Int3& place) {
                const Light flux = flux_below(p, axis);
                if (is_wall) escaped += (2 * side - 1) * job.reach * inverse_spacing[axis] * flux[0];
                FLUMEN_UNROLL
                for (int n = 0; n < 4; ++n)
                    if (!is_wall) registers(number, n, place_on_face(geometry, axis, place)) = flux[n];
            });
        }
        return escaped;
    }
};

template <bool casts_shadows>
void apply_fluxes(const Mesh& mesh, const LightJob& job, const Registers& registers) {
    foreach_patch("radiation.transport", mesh, LightPatch<casts_shadows>::shape, [=] FLUMEN_DEVICE(const Patch& patch) {
        const LightPatch<casts_shadows> light{patch, job};
        light.load();
        light.update();
        double escaped = light.template at_ends<0>(registers);
        escaped += light.template at_ends<1>(registers);
        if (patch.is_3d()) escaped += light.template at_ends<2>(registers);
        patch.team.merge_sum(escaped, [&](double part) {
            job.sums.add(job.escaped, part * patch.mesh.geometry.cell_volume(patch.key.level), patch.team.tile);
        });
    });
}

}  // namespace

void LightHalos::fill_walls(const WallJob& job, int axis) const {
    const Vec<bool, 2> mirrors{folds_[2 * axis] == Fold::mirror, folds_[2 * axis + 1] == Fold::mirror};
    foreach_wall_cell("radiation.walls", job, {axis, true, true}, [=] FLUMEN_DEVICE(const WallCell& cell) {
        const bool reflects = cell.at[axis] < 0 ? mirrors[0] : mirrors[1];
        for (int n = 0; n < 4; ++n)
            job.fields(n, cell.index) = reflects ? (n == 1 + axis ? -1 : 1) * job.fields(n, cell.mirror) : 0;
    });
}

void move_light(Mesh& mesh, const LightJob& job, exec::Array<double>& storage) {
    const Registers registers = mesh.jumps().registers(storage, 4);
    (job.casts_shadows ? apply_fluxes<true> : apply_fluxes<false>)(mesh, job, registers);
    if (!mesh.has_jumps()) return;
    mesh.jumps().exchange(registers);
    reflux("radiation.reflux", {mesh.view(), registers, job.out, 0, job.reach, nullptr},
           [=] FLUMEN_DEVICE(int /*leaf*/, const Int3& /*at*/, int /*cell*/, double /*change*/) {});
}

}  // namespace flumen::amr
