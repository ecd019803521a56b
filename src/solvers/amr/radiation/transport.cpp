#include "solvers/amr/radiation/transport.hpp"

#include "solvers/amr/mesh/foreach_cell.hpp"
#include "solvers/amr/mesh/foreach_halo.hpp"
#include "solvers/amr/mesh/reflux.hpp"
#include "solvers/amr/radiation/closure.hpp"

namespace flumen::amr {
namespace {

template <bool casts_shadows>
void apply_fluxes(const Mesh& mesh, const LightJob& job, const Registers& registers) {
    foreach_chunk("radiation.transport", mesh, [=] FLUMEN_DEVICE(const Chunk& chunk) {
        const Geometry& geometry = chunk.mesh.geometry;
        const Real3 inverse_spacing = geometry.inverse_spacing(chunk.key.level);
        const auto load = [&](int i) { return Light{job.in(0, i), job.in(1, i), job.in(2, i), job.in(3, i)}; };
        double escaped = 0;
        chunk.foreach_cell([&](const Cell& cell) {
            const Int3 at = cell.at();
            const ClosedLight own(load(cell.index));
            Light after = own.state();
            FLUMEN_UNROLL
            for (int face = 0; face < face_count; ++face) {
                const int axis = face / 2;
                if (axis == 2 && geometry.dimensions == 2) continue;
                const Int3 step = offset_of(direction_of_face(face));
                const bool is_outer = at[axis] == face % 2 * (geometry.block() - 1);
                const ClosedLight other(load(is_outer ? cell.neighbor(step[0], step[1], step[2])
                                                      : cell.index + step[axis] * (1 << geometry.block_shift * axis)));
                const Light flux = face % 2 == 0 ? light_flux<casts_shadows>(other, own, axis)
                                                 : light_flux<casts_shadows>(own, other, axis);
                const double outward = step[axis] * job.reach * inverse_spacing[axis];
                FLUMEN_UNROLL
                for (int n = 0; n < 4; ++n) after[n] -= outward * flux[n];
                if (!is_outer) continue;
                if (chunk.mesh.beside[cell.leaf * direction_count + direction_of_face(face)] == Beside::wall)
                    escaped += outward * flux[0];
                if (const int number = registers.of_face[cell.leaf * face_count + face]; number >= 0) {
                    FLUMEN_UNROLL
                    for (int n = 0; n < 4; ++n) registers(number, n, place_on_face(geometry, axis, at)) = flux[n];
                }
            }
            FLUMEN_UNROLL
            for (int n = 0; n < 4; ++n) job.out(n, cell.index) = after[n];
        });
        chunk.team.merge_sum(escaped, [&](double part) {
            job.sums.add(job.escaped, part * geometry.cell_volume(chunk.key.level), chunk.team.tile);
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
