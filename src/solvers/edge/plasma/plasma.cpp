#include "solvers/edge/plasma/plasma.hpp"

#include <algorithm>

#include "solvers/edge/plasma/balance.hpp"

namespace flumen::edge {
namespace {

constexpr double first_step = 1e-9;  // s, at most: the first is of first order, and the fields may be far from balance

exec::FieldSet zeros(int count, std::size_t size) {
    exec::FieldSet fields{std::vector<exec::FieldInfo>(count)};
    fields.reserve(std::max<std::size_t>(size, 1));
    fields.set_to_zero();
    return fields;
}

}  // namespace

// A step in which no system is solved adds h times every term at `star`, which is the present state.
void Plasma::evaluate(Terms terms) {
    const Physics kept = stage_.physics;
    stage_.physics.inertia = 0;
    stage_.physics.stretching = kept.stretching && terms == Terms::all;
    stage_.evaluates = true;
    steps_.clear();
    if (mixture_) mixture_->derive(present());
    grid_.layout().exchange(present().view);
    grid_.layout().exchange(limiting().view);
    find_next(first_step, terms);
    stage_.evaluates = false;
    stage_.physics = kept;
}

void Plasma::keep_evaluation() {
    if (mixture_) mixture_->derive(stage_.next);
    balance_.clear();
    balance();
    exec::copy(present()[field::current].data, stage_.next[field::current].data,
               grid_.layout().size() * sizeof(double));
    stage_.next = present();
}

Plasma::Plasma(const Model& model, const Grid& grid) : model_(model), grid_(grid) {
    const GridView& view = grid.view();
    const std::size_t size = grid.layout().size_with_ghosts();
    const int sets = 1 + (model.physics.is_mixed ? model.species.ions() : 0);
    for (int n = 0; n <= model.order; ++n) states_.push_back(zeros(model.field_count(), size));
    star_ = zeros(model.field_count(), size);
    base_ = zeros(model.field_count(), size);
    fluxes_ = zeros(sets * flux::count, static_cast<std::size_t>(view.toroidal_face(view.cells)) * view.planes);
    work_ = zeros(sets * work::count, size);
    node_potentials_.assign_bytes(static_cast<std::size_t>(view.nodes) * view.planes, 0);
    coefficients_.assign_bytes(2 * size, 0);
    changes_.assign_bytes(grid.layout().size(), 0);
    rates_.resize(grid.layout().size());
    stage_ = {view,
              model.physics,
              {},
              {star_.view()},
              {star_.view()},
              {base_.view()},
              {states_.front().view()},
              {fluxes_.view()},
              {work_.view()},
              {node_potentials_.data()},
              {coefficients_.data()},
              {coefficients_.data() + size}};
    stage_.describe_one_species();
    if (model.physics.neutrals) hydrogen_.emplace();
    if (model.physics.drifts == 1) wall_potential_.emplace(grid);
    if (model.physics.is_mixed) mixture_.emplace(model, grid, stage_);
    if (model.physics.flutter) flutter_.emplace(grid);
    cooling_curve_.upload(model.cooling_curve);
    make_systems();
}

// Earlier corrections save the potential a quarter of its iterations and the filter most. The others gain nothing.
void Plasma::make_systems() {
    using Kind = linalg::StencilKind;
    const Physics& physics = model_.physics;
    const auto make = [&](std::optional<System>& system, const char* name, const linalg::Stencil& stencil,
                          const char* key, int corrections) {
        system.emplace(name, grid_.layout(), stencil, coefficients_.data(), model_.solver(key),
                       grid_.mesh().planes > 1 ? corrections : 0);
    };
    const auto along = grid_.stencil(Kind::links);
    if (physics.viscosity > 0) make(viscosity_, "viscosity", along, "viscosity", 0);
    if (!physics.holds_electron_temperature())
        make(electron_conduction_, "electron_conduction", along, "conduction", 0);
    if (!physics.holds_ion_temperature()) make(ion_conduction_, "ion_conduction", along, "conduction", 0);
    if (physics.induction)
        induction_.emplace(model_, grid_);
    else if (physics.currents)
        make(potential_, "potential", grid_.stencil(Kind::sides_and_links), "potential", 3);
    for (int n = 0; n < std::ssize(model_.species) && physics.neutrals; ++n)
        atoms_.emplace_back(model_, grid_, n, coefficients_.data());
    if (model_.filter_width > 0) {
        make(filter_, "filter", grid_.stencil(Kind::smoothing), "filter", 2);
        prepare_filter(stage_, model_.filter_width, *filter_);
    }
}

/// Finds the fluxes of the present state, without a step.
void Plasma::look_at_present(double time) {
    for (std::size_t age = 0; age <= steps_.size() && mixture_; ++age) mixture_->derive({states_[age].view()});
    for (const auto& state : states_) grid_.layout().exchange(state.view());
    const auto steps = std::exchange(steps_, {});
    stage_.time = time;
    predict(first_step);
    steps_ = steps;
    find_explicit_terms();
    find_sheath_heat(stage_);
    find_formula_sources();
    stage_.h = 0;
}

// A guessed potential does not balance the electrons along the field. With their inertia it would ring, in waves far
// too fast to matter, which grow as they run into thin plasma. Steps of the potential alone, without it, damp them.
void Plasma::settle_potential() {
    constexpr int steps = 20;
    constexpr double longest = 1e-7;  // s
    const double inertia = std::exchange(stage_.physics.inertia, 0);
    for (int step = 0; step < steps; ++step) {
        predict(std::min(longest, model_.cfl / largest_rate()));
        find_explicit_terms();
        solve_potential();
        grid_.layout().exchange(stage_.next.view);
    }
    stage_.physics.inertia = inertia;
}

void Plasma::begin(const std::vector<std::vector<double>>& values, double time, bool settles_potential) {
    for (int which = 0; which < model_.field_count(); ++which)
        exec::upload(stage_.next[which].data, values[which].data(), values[which].size() * sizeof(double));
    look_at_present(time);
    if (model_.physics.currents) find_vorticity(stage_);
    grid_.layout().exchange(stage_.next.view);
    if (settles_potential) {
        settle_potential();
        look_at_present(time);
    }
    next_step_ = std::min(first_step, 0.1 * model_.cfl / largest_rate());
}

const std::vector<double>& Plasma::balance() {
    if (!balance_.empty()) return balance_;
    double puffed = 0;
    for (const Atoms& atoms : atoms_) puffed += atoms.puffed;
    if (mixture_) mixture_->follow();
    return balance_ = find_balance(model_, grid_, ions(), puffed, sums_);
}

std::map<std::string, double> Plasma::solver_results() const {
    std::map<std::string, double> results;
    const auto add = [&](const System& system) { results[system.name() + "_iterations"] = system.mean_iterations(); };
    for (const auto* system : {&viscosity_, &electron_conduction_, &ion_conduction_, &potential_, &filter_})
        if (*system) add(**system);
    if (induction_) add(induction_->system());
    for (const Atoms& atoms : atoms_) {
        if (atoms.fluid) add(*atoms.fluid);
        if (!atoms.kinetic) continue;
        for (const auto& [name, value] : atoms.kinetic->results())
            results[(atoms.species.first_ion == 0 ? "" : atoms.species.name + ".") + name] = value;
    }
    return results;
}

}  // namespace flumen::edge
