// The loop on which criteria are written.
#pragma once

#include "solvers/amr/mesh/foreach_patch.hpp"
#include "solvers/amr/refinement/criterion.hpp"

namespace flumen::amr {

/// `prepare(patch)` fills the temporaries; `judge(patch, p, at)` then gives each cell's Verdict.
template <class Prepare, class Judge>
void mark_cells(const char* name, const MarkJob& job, PatchShape shape, const Prepare& prepare, const Judge& judge) {
    const Marking marking = job.marking;
    const int* only_where = job.only_where;
    foreach_patch(name, job.mesh, shape, [=] FLUMEN_DEVICE(const Patch& patch) {
        if (patch.key.level > marking.max_level || (only_where != nullptr && only_where[patch.leaf] == 0)) return;
        prepare(patch);
        std::uint32_t requests = 0;
        patch.foreach_place({}, {}, [&](int p, const Int3& at) {
            requests |= marking.request(judge(patch, p, at), patch.mesh.geometry.block(), at);
        });
        const Marks marks = marking.marks_for(requests, patch.key.level);
        patch.team.merge_or(&marking.marks[patch.leaf].finer, marks.finer);
        patch.team.merge_or(&marking.marks[patch.leaf].hold, marks.hold);
    });
}

/// For criteria that look at one cell: `measure(w, geometry, key, at)` is compared with the thresholds.
template <class Measure>
void mark_points(const char* name, const MarkJob& job, Thresholds limits, const Measure& measure) {
    const GasView gas = job.gas;
    mark_cells(
        name, job, {.halo = 0, .temporaries = 0}, [=] FLUMEN_DEVICE(const Patch& /*patch*/) {},
        [=] FLUMEN_DEVICE(const Patch& patch, int /*p*/, const Int3& at) {
            return limits.judge(
                measure(gas.primitive(patch.mesh.cell(patch.leaf, at)), patch.mesh.geometry, patch.key, at), 1);
        });
}

}  // namespace flumen::amr
