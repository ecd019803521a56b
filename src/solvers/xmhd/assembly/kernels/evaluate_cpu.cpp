#include "routines.hpp"
#include "solvers/xmhd/assembly/kernels/inputs.hpp"

namespace flumen::xmhd {

void evaluate_element(const Batch& batch, int element, double* scratch, double* results) {
    double* local = scratch + batch.input_rows * row_size;
    // Last first, since the spare row of a slice is the end of the one before it.
    for (int slice = batch.toroidal.slices - 1; slice >= 0; --slice) {
        evaluate_inputs({}, batch, batch.elements[element], slice, local, scratch);
        double* out = results + slice * batch.slice_size();
        for (const auto& [routine, first_slot] : std::span(batch.calls, batch.call_count))
            for (int point = 0; point < row_size; point += lanes)
                run_routine(routine, {batch.uniforms, scratch + point, out + point, batch.slots + first_slot});
    }
}

const double* evaluate_batch(const Batch& batch, Vector& /*inputs*/, Vector& results) {
    results.resize(batch.count * batch.results_size());
    double* first = results.data() + row_size;
    exec::for_each_tile("xmhd.points", batch.count, {.scratch_doubles = batch.scratch_size()},
                        [=](const exec::Team& team) {
                            evaluate_element(batch, team.tile, team.scratch, first + team.tile * batch.results_size());
                        });
    return first;
}

}  // namespace flumen::xmhd
