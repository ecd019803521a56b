// Refluxing (Berger and Colella 1989): at a level jump the coarse cell takes the mean of the fine fluxes.
#pragma once

#include "exec/field_set.hpp"
#include "exec/for_each.hpp"
#include "solvers/amr/mesh/jumps.hpp"
#include "solvers/amr/mesh/shell.hpp"

namespace flumen::amr {

/// In a shell, the field that holds momentum along φ.
inline constexpr int levered_field = 3;

/// The area of one of the fine faces that cover a face of a cell in a shell, over that cell's volume.
FLUMEN_INLINE double piece_over_volume(const Geometry& geometry, const BlockKey& key, const Int3& at, int face,
                                       int piece, bool levered) {
    const int radial = face < 2 ? face : piece & 1;
    const int polar = face < 2 ? piece & 1 : (face < 4 ? face % 2 : piece >> 1);
    return ShellCell(geometry, key.child(0), {2 * at[0] + radial, 2 * at[1] + polar, 0}).area(face, levered) /
           ShellCell(geometry, key, at).volume(levered);
}

struct RefluxJob {
    MeshView mesh;
    Registers fluxes;  // as each side used them, already exchanged
    exec::FieldView fields;
    int first_field;
    double dt;
    const int* only_where;        // if not null, leaves with a zero here are skipped
    int levered = levered_field;  // among the fluxes
};

/// Calls `corrected(leaf, at, index, change of the first field)` once for each cell that it has changed.
template <bool in_shell = false, class Corrected>
void reflux(const char* name, const RefluxJob& job, const Corrected& corrected) {
    const int face_shift = job.mesh.geometry.block_shift * (job.mesh.geometry.dimensions - 1);
    exec::for_each(name, std::int64_t{job.fluxes.coarse_count} << face_shift, [=] FLUMEN_DEVICE(std::int64_t item) {
        const Geometry& geometry = job.mesh.geometry;
        const int entry = job.fluxes.faces[item >> face_shift];
        const int leaf = entry / face_count;
        if (job.only_where != nullptr && job.only_where[leaf] == 0) return;
        const Int3 at =
            cell_on_face(geometry, entry % face_count, static_cast<int>(item) & (geometry.face_cells() - 1));
        const int index = job.mesh.cell(leaf, at);
        double first_change = 0;
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (at[axis] != 0 && at[axis] != geometry.block() - 1) continue;
            const int face = 2 * axis + static_cast<int>(at[axis] != 0);
            const int number = job.fluxes.of_face[leaf * face_count + face];
            if (!job.fluxes.has_finer(number)) continue;
            if (face < entry % face_count) return;  // a cell at an edge is left to its first face
            const int place = place_on_face(geometry, axis, at);
            const double outward_dt = face % 2 == 0 ? -job.dt : job.dt;
            const BlockKey& key = job.mesh.leaves[leaf].key;
            const double factor =
                outward_dt * geometry.inverse_spacing(key.level)[axis] * (geometry.dimensions == 3 ? 0.25 : 0.5);
            for (int value = 0; value < job.fluxes.width; ++value) {
                const double used = job.fluxes(number, value, place);
                double excess = 0;
                int piece = 0;
                job.fluxes.foreach_finer(number, place, [&](int fine, int fine_place) {
                    const double weight =
                        in_shell ? piece_over_volume(geometry, key, at, face, piece++, value == job.levered) : 1;
                    excess += weight * (used - job.fluxes(fine, value, fine_place));
                });
                const double change = (in_shell ? outward_dt : factor) * excess;
                job.fields(job.first_field + value, index) += change;
                if (value == 0) first_change += change;
            }
        }
        corrected(leaf, at, index, first_change);
    });
}

}  // namespace flumen::amr
