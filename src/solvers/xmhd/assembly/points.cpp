#include "solvers/xmhd/assembly/points.hpp"

#include <algorithm>
#include <set>

namespace flumen::xmhd {

Vector tabulate_sources(const Space& space, int lines,
                        const std::function<void(const Patch&, const Sample&, double phi, double*)>& sources) {
    const auto& patches = space.volume().patches.on_host();
    const Toroidal& toroidal = space.toroidal();
    const std::size_t givens = lines;
    const int slices = toroidal.planes * toroidal.slices;
    std::vector<double> table(patches.size() * slices * givens * row_size);
#pragma omp parallel for
    for (std::size_t n = 0; n < patches.size() * slices; ++n) {
        const Patch& patch = patches[n / slices];
        const auto slice = static_cast<int>(n % slices);
        std::vector<double> values(givens);
        for (std::size_t point = 0; point < patch.samples.size(); ++point) {
            sources(patch, patch.samples[point], toroidal.phi(slice / toroidal.slices, slice % toroidal.slices),
                    values.data());
            for (std::size_t given = 0; given < givens; ++given)
                table[(n * givens + given) * row_size + point] = values[given];
        }
    }
    Vector on_device;
    on_device.upload(table);
    return on_device;
}

PointProgram::PointProgram(const Form& form, Purpose purpose, const std::vector<const Result*>& results)
    : input_rows_(static_cast<int>(form.inputs.size())), result_rows_(static_cast<int>(results.size())) {
    std::vector<Batch::Call> calls;
    std::vector<int> slots;
    std::set<int> inputs;
    for (const Routine& routine : form.routines) {
        if (routine.purpose != purpose) continue;
        const int first_slot = static_cast<int>(slots.size());
        for (const Result& result : routine.results) {
            const auto found = std::ranges::find(results, &result);
            slots.push_back(found == results.end() ? -1 : static_cast<int>(found - results.begin()));
        }
        if (*std::max_element(slots.begin() + first_slot, slots.end()) < 0) continue;
        calls.push_back({routine.id, first_slot});
        inputs.insert(routine.inputs.begin(), routine.inputs.end());
    }
    std::vector<Batch::Wanted> wanted;
    wanted.reserve(inputs.size());
    for (const int input : inputs) wanted.push_back({form.inputs[input], input});
    wanted_.upload(wanted);
    calls_.upload(calls);
    slots_.upload(slots);
}

void PointProgram::describe(Batch& batch) const {
    batch.wanted = wanted_.data();
    batch.wanted_count = wanted_.count();
    batch.input_rows = input_rows_;
    batch.calls = calls_.data();
    batch.call_count = calls_.count();
    batch.slots = slots_.data();
    batch.result_rows = result_rows_;
}

}  // namespace flumen::xmhd
