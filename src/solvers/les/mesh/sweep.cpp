#include "solvers/les/mesh/sweep.hpp"

namespace flumen::les {
namespace {

/// Products of resolved modes have no alias among the resolved modes on this many points or more.
int padded(int points) { return linalg::LinePlan::fast_length(3 * points / 2 - 2); }

}  // namespace

Multiplier Transforms::add_multiplier(std::function<Complex(double, double)> factor) {
    factors_.push_back(std::move(factor));
    return {static_cast<int>(factors_.size()) - 1};
}

double Transforms::workspace_bytes(Range slab) const {
    if (!exec::on_gpu) return 0;
    // A plane of the widest sweep takes 24 padded planes at most. More room makes for fewer and larger launches.
    const double plane = sizeof(Complex) * static_cast<double>(padded(grid_.ny)) * (grid_.width() + 8);
    const double planes = slab.count() + 3;
    return plane * std::max({48.0, 2 * planes, std::min(14 * planes, 520e6 / plane)});
}

void Transforms::build() {
    for (const int length : {grid_.nx, grid_.ny, padded(grid_.nx), padded(grid_.ny)}) plans_.emplace_back(length);
    std::vector<Complex> multipliers;
    for (const auto& factor : factors_)
        for (int row = 0; row < grid_.ny; ++row)
            for (int column = 0; column < grid_.width(); ++column)
                multipliers.push_back(factor(column * grid_.kx_step, grid_.signed_row(row) * grid_.ky_step));
    multipliers.resize(multipliers.size() + lanes);  // vector loads overshoot
    multipliers_.upload(multipliers);
    workspace_.resize(static_cast<std::size_t>(workspace_bytes(grid_.slab)) / sizeof(Complex));
    for (auto& sweep : sweeps_) build(sweep);
}

void Transforms::build(Sweep& sweep) {
    const SweepSpec& spec = sweep.spec_;
    auto* fields = reinterpret_cast<Complex*>(storage_.start());
    const auto offset = [&](Field field, int plane) { return &storage_.modes(field)(plane, 0) - fields; };
    const Range planes = grid_.own_planes().widened(spec.below, spec.above).within(spec.planes);

    std::vector<SweepView::Term> terms;
    std::vector<SweepView::Input> inputs;
    std::vector<SweepView::Output> outputs;
    for (int k = planes.first; k < planes.end; ++k) {
        const Recipe recipe = spec.recipe(k);
        for (const auto& input : recipe.inputs) {
            if (std::ssize(input.terms) > SweepView::most_terms)
                throw RunError("a combination has {} terms, too many for a sweep", input.terms.size());
            const auto first = static_cast<int>(terms.size());
            for (const auto& [field, plane, value, x, y] : input.terms)
                terms.push_back({offset(field, plane), storage_.width(field), storage_.height(field), value,
                                 x * grid_.kx_step, y * grid_.ky_step});
            const std::ptrdiff_t id = input.multiplier.id;
            inputs.push_back({first, static_cast<int>(terms.size()), id < 0 ? -1 : id * grid_.modes(), input.constant});
        }
        for (const auto& [field, plane, adds] : recipe.outputs)
            outputs.push_back(
                field ? SweepView::Output{offset(field, plane), storage_.width(field), storage_.height(field), adds}
                      : SweepView::Output{-1, 0, 0, false});
    }
    sweep.terms_.upload(terms);
    sweep.inputs_.upload(inputs);
    sweep.outputs_.upload(outputs);
    sweep.workspace_ = {workspace_.data(), workspace_.size()};
    sweep.view_ = {.fields = fields,
                   .terms = sweep.terms_.data(),
                   .all_inputs = sweep.inputs_.data(),
                   .all_outputs = sweep.outputs_.data(),
                   .multipliers = multipliers_.data(),
                   .grid_width = grid_.width(),
                   .grid_height = grid_.ny,
                   .top_face = grid_.nz,
                   .planes = planes,
                   .inputs = sweep.inputs_.count() / std::max(1, planes.count()),
                   .outputs = sweep.outputs_.count() / std::max(1, planes.count()),
                   .in = spec.in.value_or(grid_.resolved_band()),
                   .out = spec.out.value_or(grid_.stored_band()),
                   .along_x = plans_[spec.padded ? 2 : 0].view(),
                   .along_y = plans_[spec.padded ? 3 : 1].view()};
}

}  // namespace flumen::les
