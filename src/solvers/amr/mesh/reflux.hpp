// Refluxing (Berger and Colella 1989): at a level jump the coarse cell takes the mean of the fine fluxes.
#pragma once

#include "exec/field_set.hpp"
#include "exec/for_each.hpp"
#include "solvers/amr/mesh/jumps.hpp"

namespace flumen::amr {

struct RefluxJob {
    MeshView mesh;
    Registers fluxes;  // as each side used them, already exchanged
    exec::FieldView fields;
    int first_field;
    double dt;
    const int* only_where;  // if not null, leaves with a zero here are skipped
};

/// Calls `corrected(leaf, at, index, change of the first field)` once for each cell that it has changed.
template <class Corrected>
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
            const double factor = outward_dt * geometry.inverse_spacing(job.mesh.leaves[leaf].key.level)[axis];
            const double share = geometry.dimensions == 3 ? 0.25 : 0.5;
            for (int value = 0; value < job.fluxes.width; ++value) {
                const double used = job.fluxes(number, value, place);
                double excess = 0;
                job.fluxes.foreach_finer(number, place, [&](int fine, int fine_place) {
                    excess += used - job.fluxes(fine, value, fine_place);
                });
                job.fields(job.first_field + value, index) += factor * share * excess;
                if (value == 0) first_change += factor * share * excess;
            }
        }
        corrected(leaf, at, index, first_change);
    });
}

}  // namespace flumen::amr
