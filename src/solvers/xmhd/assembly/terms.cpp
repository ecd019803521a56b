#include "solvers/xmhd/assembly/terms.hpp"

#include <algorithm>
#include <complex>

namespace flumen::xmhd {

std::vector<const Result*> live_results(const Model& model, const Toroidal& toroidal, Purpose purpose) {
    const Mask conditions = model.conditions(toroidal.torus, toroidal.kind == Toroidal::wedges);
    const bool is_flat = toroidal.kind != Toroidal::wedges && toroidal.wavenumber == 0;
    const bool has_trial = purpose == Purpose::volume_jacobian || purpose == Purpose::wall_jacobian;
    const auto is_live = [&](const Factor& factor) {
        return has_bit(model.solved(), factor.unknown) && !(is_flat && factor.toroidal > 0);
    };
    std::vector<const Result*> live;
    for (const Routine& routine : model.form().routines)
        for (const Result& result : routine.results)
            if (routine.purpose == purpose && is_live(result.test) && (!has_trial || is_live(result.trial)) &&
                std::ranges::any_of(result.needs, [&](Mask needed) { return (needed & ~conditions) == 0; }))
                live.push_back(&result);
    return live;
}

Terms::Terms(const Form& form, Purpose purpose, std::vector<const Result*> results, const std::vector<Block>& blocks,
             const Toroidal& toroidal)
    : pair_size_(static_cast<int>(blocks.size()) * tile_size(toroidal)) {
    const int halves = toroidal.kind == Toroidal::harmonic ? 2 : 1;
    const auto part_of = [&](const Result* result) {
        const auto block = std::ranges::find(blocks, Block{result->test.unknown, result->trial.unknown});
        return static_cast<int>(block - blocks.begin()) * halves +
               (result->test.toroidal + result->trial.toroidal) % halves;
    };
    std::ranges::stable_sort(results, {}, [&](const Result* result) {
        return std::array{part_of(result), result->test.poloidal, result->trial.poloidal};
    });

    std::vector<TermsView::Part> parts;
    std::vector<TermsView::Group> groups;
    std::vector<TermsView::Cell> cells;
    std::vector<TermsView::Term> terms;
    const auto size = [](const auto& list) { return static_cast<int>(list.size()); };
    for (int part = 0; part < size(blocks) * halves; ++part) {
        parts.push_back({part * tile_size(toroidal) / halves, size(groups), size(terms)});
        while (size(terms) < size(results) && part_of(results[terms.size()]) == part) {
            const auto& [test, trial, needs] = *results[terms.size()];
            if (size(groups) == parts.back().first_group || groups.back().test != test.poloidal)
                groups.push_back({test.poloidal, size(cells)});
            if (size(cells) == groups.back().first_cell || cells.back().trial != trial.poloidal)
                cells.push_back({trial.poloidal, size(terms)});
            std::complex<double> factor = 1;
            for (int n = 0; halves == 2 && n < test.toroidal + trial.toroidal; ++n)
                factor *= std::complex(0.0, n < test.toroidal ? -toroidal.wavenumber : toroidal.wavenumber);
            terms.push_back({test, trial, factor.real() + factor.imag()});
        }
    }
    const int layers = toroidal.kind == Toroidal::wedges ? 16 : 1;
    multiply_adds_ = 1.0 * patch_points * layers *
                     (size(terms) * (layers > 1 ? toroidal.slices : 1) +
                      triangle_dofs * (size(cells) + triangle_dofs * size(groups)));
    parts.push_back({0, size(groups), size(terms)});
    groups.push_back({0, size(cells)});
    cells.push_back({0, size(terms)});

    program_ = {form, purpose, results};
    parts_.upload(parts);
    groups_.upload(groups);
    cells_.upload(cells);
    terms_.upload(terms);
}

TermsView Terms::view() const {
    return {parts_.data(),      groups_.data(), cells_.data(), terms_.data(),
            parts_.count() - 1, terms_.count(), pair_size_};
}

}  // namespace flumen::xmhd
