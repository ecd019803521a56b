#include "routines.hpp"
#include "solvers/xmhd/assembly/kernels/inputs.hpp"

namespace flumen::xmhd {

const double* evaluate_batch(const Batch& batch, Vector& inputs, Vector& results) {
    const int slices = batch.toroidal.slices;
    const int tiles = batch.count * slices;
    const std::ptrdiff_t inputs_size = batch.input_rows * row_size;
    inputs.resize(tiles * inputs_size);
    results.resize(batch.count * batch.results_size());
    double* all_inputs = inputs.data();
    double* first = results.data() + row_size;
    const exec::TileShape shape{.scratch_doubles = 2 * batch.unknowns * 3 * triangle_dofs, .gpu_threads = 8 * row_size};
    exec::for_each_tile("xmhd.inputs", tiles, shape, [=] FLUMEN_DEVICE(const exec::Team& team) {
        evaluate_inputs(team, batch, batch.elements[team.tile / slices], team.tile % slices, team.scratch,
                        all_inputs + team.tile * inputs_size);
    });

    // All routines run on one chunk before the next, whose inputs so stay in the L2 cache; and neighbouring warps
    // run the same routine, which so stays in the instruction cache.
    constexpr int chunk = 512 * row_size;
    const int points = tiles * row_size;
    const int chunks = (points + chunk - 1) / chunk;
    exec::for_each("xmhd.points", std::int64_t{chunks} * batch.call_count * chunk, [=] FLUMEN_DEVICE(unsigned item) {
        const unsigned pass = item / chunk;
        const int point = pass / batch.call_count * chunk + item % chunk;
        if (point >= points) return;
        const auto [routine, first_slot] = batch.calls[pass % batch.call_count];
        const int tile = point / row_size;
        double* out = first + tile / slices * batch.results_size() + tile % slices * batch.slice_size();
        run_routine(routine, {batch.uniforms, all_inputs + tile * inputs_size + point % row_size,
                              out + point % row_size, batch.slots + first_slot});
    });
    return first;
}

}  // namespace flumen::xmhd
