#include "solvers/edge/steady/unknowns.hpp"

#include <algorithm>

#include "exec/algorithms.hpp"
#include "linalg/krylov/sum_over.hpp"

namespace flumen::edge {
namespace {

using Unknown = Unknowns::Unknown;

/// The vorticity has no equation of its own but its definition, which is divided by this time to make a rate of it.
constexpr double definition_time = 1e-6;

FLUMEN_INLINE double conserved(const Unknown& unknown, const Fields& state, int place) {
    const Fields own = state.from(unknown.species);
    const Primitives gas = own.primitives(place);
    switch (unknown.kind) {
        case field::velocity: return gas.n * gas.u;
        case field::ion_temperature: return gas.n * (1.5 * gas.ti + 0.5 * unknown.mass * gas.u * gas.u);
        case field::electron_temperature: return 1.5 * gas.n * gas.te;
        case field::potential: return own[field::vorticity](place);
        case field::vorticity: return 0;
        default: return own[unknown.kind](place);
    }
}

FLUMEN_INLINE double rate_of(const Unknown& unknown, const Stage& stage, int place) {
    if (unknown.kind == field::potential) return stage.work[work::charging](place);
    if (unknown.kind == field::vorticity) return stage.work[work::vorticity_gap](place) / definition_time;
    return (conserved(unknown, stage.next, place) - stage.base[unknown.species + unknown.kind](place)) / stage.h;
}

/// An unknown's scale, that of its conserved quantity, and how much a change of it matters.
FLUMEN_INLINE Real3 scales_of(const Unknown& unknown, const Fields& state, int place) {
    constexpr double vacuum = 1e8;  // m^-3
    const Fields own = state.from(unknown.species);
    const Primitives gas = own.primitives(place);
    const double electrons = state[field::density](place);
    const double speed = std::sqrt((gas.ti + gas.te) / unknown.mass);
    // Where atoms are next to none, a nudge of their own size would be lost in rounding. There they may dip below zero.
    const double atoms = std::abs(own[field::neutral_density](place)) + 1e-4 * gas.n + vacuum;
    const double matters = gas.n / (gas.n + 1e-3 * electrons);
    switch (unknown.kind) {
        case field::density: return {gas.n, gas.n, matters};
        case field::velocity: return {speed, gas.n * speed, 0.5 * matters};
        case field::ion_temperature: return {gas.ti, gas.n * gas.ti, matters};
        case field::electron_temperature: return {gas.te, gas.n * gas.te, 1};
        case field::potential: return {3 * gas.te, elementary_charge * gas.n, 1};
        case field::vorticity: return {1e-2 * elementary_charge * gas.n, elementary_charge * gas.n, 0};
        default: return {atoms, atoms, 0.3 * atoms / (atoms + 1e-2 * electrons)};
    }
}

}  // namespace

Unknowns::Unknowns(const Model& model, const Grid& grid, Plasma& plasma) : grid_(grid), plasma_(plasma) {
    const Physics& physics = model.physics;
    std::vector<Unknown> list;
    if (!physics.holds_electron_temperature()) list.push_back({field::electron_temperature, 0, physics.mass});
    if (physics.currents) list.insert(list.end(), {{field::potential, 0, 1}, {field::vorticity, 0, 1}});
    for (const Species& species : model.species)
        for (int charge = 1; charge <= species.element().charge; ++charge) {
            const auto add = [&](int kind) {
                list.push_back({kind, model.species.fields_of(species, charge), species.mass});
            };
            if (physics.neutrals && charge == 1) add(field::neutral_density);
            if (!physics.holds_density()) add(field::density);
            if (!physics.holds_velocity()) add(field::velocity);
            if (!physics.holds_ion_temperature()) add(field::ion_temperature);
        }
    list_.upload(list);
    held_.resize(size());
    sizes_.resize(size());
}

double Unknowns::hold() {
    const exec::FieldView present = plasma_.present().view;
    exec::copy(plasma_.limiting().view.data, present.data, present.count * present.stride * sizeof(double));
    plasma_.evaluate(Plasma::Terms::all);
    const Stage stage = plasma_.stage();
    const Fields state = plasma_.present();
    const Unknown* list = list_.data();
    const int count = width();
    Held* held = held_.data();
    exec::for_each("steady.hold", size(), [=] FLUMEN_DEVICE(int i) {
        const Unknown unknown = list[i % count];
        const Real3 scales = scales_of(unknown, state, i / count);
        held[i] = {state[unknown.species + unknown.kind](i / count), scales[0], conserved(unknown, state, i / count),
                   scales[1], scales[2]};
    });
    const auto totals = sums_.start(2 * count);
    for (int n = 0; n < 2 * count; ++n)
        linalg::sum_over("steady.imbalance", stage.grid.cells, totals, n, [=] FLUMEN_DEVICE(int cell) {
            const Unknown unknown = list[n / 2];
            // Atoms pass so quickly that they count against the ions that they feed.
            const double content =
                held[cell * count + n / 2].content +
                (unknown.kind == field::neutral_density ? state[unknown.species + field::density](cell) : 0);
            return stage.grid.metric[cell].volume * (n % 2 == 0 ? std::abs(rate_of(unknown, stage, cell)) : content);
        });
    const auto found = sums_.finish(grid_.ranks());
    double fastest = 0;
    for (int n = 0; n < 2 * count; n += 2)
        fastest = std::isnan(found[n]) ? exec::infinity : std::max(fastest, found[n] / found[n + 1]);
    return fastest;
}

void Unknowns::move(const double* change, double factor) {
    const Fields limiting = plasma_.limiting();
    const double following = following_;
    const Fields state = plasma_.present();
    const Unknown* list = list_.data();
    const Held* held = held_.data();
    const int count = width();
    exec::for_each("steady.move", size(), [=] FLUMEN_DEVICE(int i) {
        const Unknown unknown = list[i % count];
        const bool is_positive =
            unknown.kind != field::velocity && unknown.kind != field::potential && unknown.kind != field::vorticity;
        double step = change == nullptr ? 0 : factor * change[i];
        // Straight down to a half, so that smaller steps conserve as the linearised equations do.
        if (is_positive && step < -0.5) step = larger(-1 - 0.25 / step, -0.9);
        if (unknown.kind == field::velocity) step = larger(-1.0, smaller(step, 1.0));
        if (unknown.kind == field::ion_temperature) step = smaller(step, 2.0);
        state[unknown.species + unknown.kind](i / count) = held[i].value + step * held[i].scale;
        limiting[unknown.species + unknown.kind](i / count) = held[i].value + following * step * held[i].scale;
    });
}

void Unknowns::find_equations(double step, Plasma::Terms terms, double* result) {
    plasma_.evaluate(terms);
    const Stage stage = plasma_.stage();
    const Fields state = plasma_.present();
    const Unknown* list = list_.data();
    const Held* held = held_.data();
    const int count = width();
    exec::for_each("steady.equations", size(), [=] FLUMEN_DEVICE(int i) {
        const Unknown unknown = list[i % count];
        const double stored = (conserved(unknown, state, i / count) - held[i].conserved) / step;
        result[i] = (rate_of(unknown, stage, i / count) - stored) / held[i].content;
    });
}

Unknowns::Size Unknowns::measure(const double* change, const double* last) {
    const Held* held = held_.data();
    double* sizes = sizes_.data();
    const auto totals = sums_.start(3);
    for (int n = 0; n < 3; ++n)
        linalg::sum_over("steady.measure", size(), totals, n, [=] FLUMEN_DEVICE(int i) {
            const double part = std::abs(change[i]) * held[i].weight;
            sizes[i] = part < exec::infinity ? part : exec::infinity;
            return (n < 2 ? change[i] : last[i]) * (n < 1 ? change[i] : last[i]) * held[i].weight * held[i].weight;
        });
    const auto found = sums_.finish(grid_.ranks());
    return {grid_.ranks().max(exec::largest(sizes_)), std::sqrt(found[0] / grid_.mesh().size()),
            found[2] > 0 ? found[1] / found[2] : 0};
}

double Unknowns::largest(const double* change) {
    double* sizes = sizes_.data();
    exec::for_each("steady.largest", size(), [=] FLUMEN_DEVICE(int i) {
        sizes[i] = std::abs(change[i]) < exec::infinity ? std::abs(change[i]) : exec::infinity;
    });
    return grid_.ranks().max(exec::largest(sizes_));
}

}  // namespace flumen::edge
