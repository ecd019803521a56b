#include "solvers/edge/plasma/plasma.hpp"

#include <algorithm>
#include <numeric>

#include "exec/algorithms.hpp"
#include "exec/timers.hpp"
#include "solvers/edge/plasma/balance.hpp"
#include "solvers/edge/species/radiators.hpp"

namespace flumen::edge {
namespace {

constexpr double first_step = 1e-9;  // s, at most: the first is of first order, and the fields may be far from balance
constexpr double growth = 1.15;
constexpr int most_retries = 12;
constexpr int most_short_steps = 1000;

exec::FieldSet zeros(int count, std::size_t size) {
    exec::FieldSet fields{std::vector<exec::FieldInfo>(count)};
    fields.reserve(std::max<std::size_t>(size, 1));
    fields.set_to_zero();
    return fields;
}

std::string stored_name(const std::string& field, std::size_t age) {
    return age == 0 ? field : fmt::format("{}.{}", field, age);
}

}  // namespace

void Plasma::find_next(double dt, Terms terms) {
    const Physics& physics = model_.physics;
    const auto timed = [](const char* name, const auto& work) {
        const exec::Phase phase(name);
        work();
    };
    stage_.next = {states_.back().view()};
    timed("explicit", [&] {
        predict(dt);
        find_explicit_terms(terms);
    });
    if (physics.currents) timed("potential", [&] { solve_potential(); });
    if (physics.neutrals || mixture_) timed("neutrals", [&] { advance_neutrals(terms); });
    timed("explicit", [&] { update_ions(); });
    timed("viscosity", [&] {
        for (const Stage& ion : ions())
            if (viscosity_) apply_viscosity(ion, *viscosity_);
        if (mixture_ && !stage_.evaluates && !physics.holds_velocity())
            timed("collisions", [&] { mixture_->relax_flows(); });
        for (const Stage& ion : ions()) find_ion_temperature(ion);
    });
    timed("conduction", [&] {
        if (electron_conduction_) conduct_heat(stage_, *electron_conduction_, field::electron_temperature);
        for (const Stage& ion : ions())
            if (ion_conduction_) conduct_heat(ion, *ion_conduction_, field::ion_temperature);
    });
}

void Plasma::predict(double dt) {
    const History history = weigh_history(dt);
    edge::predict(stage_, history);
    if (induction_) induction_->predict(stage_, history);
    if (!mixture_) return;
    mixture_->predict(history);
    const exec::Phase phase("collisions");
    mixture_->close();
}

void Plasma::solve_potential() {
    find_ohms_law(stage_);
    if (mixture_) mixture_->amend_ohms_law();
    if (flutter_) flutter_->amend_ohms_law(stage_, induction_->extra_field());
    if (induction_) {
        induction_->solve(stage_, sums_);
    } else {
        assemble_potential(stage_, potential_->mass(), grid_, sums_);
        potential_->solve(stage_, stage_.next[field::potential]);
        grid_.layout().exchange(stage_.next[field::potential].data);
    }
    find_currents(stage_);
    if (induction_) induction_->heat_electrons(stage_);
    if (mixture_) mixture_->amend_current_heat();
    find_vorticity(stage_);
    if (stage_.evaluates) find_charging(stage_, *potential_);
}

void Plasma::advance_neutrals(Terms terms) {
    const Values electrons = stage_.star[field::density];
    const atomic::HydrogenRates rates = hydrogen_ ? hydrogen_->view() : atomic::HydrogenRates{};
    if (mixture_ && !atoms_.empty()) mixture_->release_atoms();
    mixture_ ? mixture_->find_reactions(rates) : find_reactions(stage_, rates, electrons, electrons);
    for (Atoms& atoms : atoms_) {
        if (terms == Terms::all) atoms.open_valves(stage_);
        atoms.advance(ions()[atoms.species.first_ion], electrons, rates, steps_taken_);
    }
}

void Plasma::update_ions() {
    const Values electrons = stage_.star[field::density];
    find_sheath_heat(stage_);
    if (mixture_) mixture_->share_sheath_heat();
    for (const Stage& ion : ions()) update_explicitly(ion);
    for (const Atoms& atoms : atoms_)
        if (atoms.kinetic) atoms.kinetic->give_momentum_and_heat(ions()[atoms.species.first_ion], electrons);
    if (cooling_curve_.size() > 0) radiate(ions().front(), electrons, cooling_curve_);
    if (mixture_) mixture_->couple();
}

void Plasma::conduct_heat(const Stage& stage, System& system, int which) {
    if (flutter_) flutter_->conduct_heat(stage, which);
    edge::conduct_heat(stage, system, which);
}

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

void Plasma::try_step(double time, double dt) {
    stage_.time = time + dt;
    find_next(dt, Terms::all);
    const exec::Phase phase("explicit");
    mixture_ ? mixture_->finish(present(), changes_.data()) : finish(stage_, present(), changes_.data());
    const double change = grid_.ranks().max(exec::largest(changes_)) / model_.largest_change;
    if (change > 5)
        throw StepFailure("the plasma {} {}", std::isinf(change) ? "turns negative or NaN" : "changes too fast",
                          describe_largest(changes_, stage_.next));
    grid_.layout().exchange(stage_.next.view);
    std::ranges::rotate(states_, states_.end() - 1);
    steps_.push_front(dt);
    ++steps_taken_;
    steps_.resize(std::min<std::size_t>(steps_.size(), model_.order - 1));
    const double stable = model_.cfl / largest_rate();
    change_sets_step_ = dt / change < stable;
    next_step_ = std::min({growth * dt, dt / change, stable});
    watch_for_collapse(dt, std::min(dt / change, stable));
}

// A transient shortens the step for a while. One that stays short has a few cells that have run away.
void Plasma::watch_for_collapse(double dt, double allowed) {
    longest_step_ = std::max(longest_step_, dt);
    short_steps_ = std::max(short_steps_ + (allowed < model_.collapse * longest_step_ ? 1 : -1), 0);
    if (short_steps_ >= most_short_steps)
        throw RunError(
            "the time step has collapsed from {:.3g} s to {:.3g} s {}. Try larger transport coefficients there or, if "
            "this is meant, a smaller time.collapse",
            longest_step_, allowed, describe_time_step());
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

// Lagrange's polynomials through the old states give the extrapolation, and through the new one too the derivative.
History Plasma::weigh_history(double dt) {
    std::vector<double> ages{dt};
    for (const double step : steps_) ages.push_back(ages.back() + step);
    double rate = 0;
    for (const double age : ages) rate += 1 / age;
    stage_.h = 1 / rate;
    // A flux at its limit repeats the gradient that set the limit. From a parabola through three, that oscillates.
    stage_.lagged = ages.size() > 2 ? Fields{states_.front().view()} : stage_.star;
    if (stage_.evaluates) stage_.lagged = limiting();
    History history{};
    for (std::size_t n = 0; n < History::longest; ++n) {
        history.states[n] = {states_[std::min(n, ages.size() - 1)].view()};
        if (n >= ages.size()) continue;
        history.extrapolation[n] = 1;
        for (std::size_t m = 0; m < ages.size(); ++m)
            history.extrapolation[n] *= m == n ? 1 : ages[m] / (ages[m] - ages[n]);
        history.base[n] = stage_.h * history.extrapolation[n] / ages[n];
    }
    return history;
}

void Plasma::find_core_values() {
    const bool drifts = model_.physics.drifts == 1;
    stage_.core = model_.core_at(stage_.time);
    if (drifts) average_at_core(stage_, sums_, grid_.ranks());
    for (const Species& species : model_.species)
        for (int charge = 1; charge <= species.element().charge && mixture_; ++charge) {
            Stage& ion = ions()[species.first_ion + charge - 1];
            ion.core = model_.core_at(stage_.time, species, charge);
            if (drifts) average_at_core(ion, sums_, grid_.ranks());
        }
}

void Plasma::find_explicit_terms(Terms terms) {
    if (terms == Terms::all) find_core_values();
    if (flutter_) flutter_->bend_field(stage_);
    if (model_.physics.drifts == 1) {
        if (filter_) {
            const exec::Phase phase("filter");
            filter_potential(stage_, *filter_);
            grid_.layout().exchange(stage_.work[work::unknown].data);
        }
        find_node_potentials(stage_, filter_ ? stage_.work[work::unknown] : stage_.star[field::potential]);
        terms == Terms::all ? wall_potential_->impose(stage_) : wall_potential_->impose_again(stage_);
    }
    for (const Stage& ion : ions()) {
        find_fluxes(ion);
        find_boundary_fluxes(ion);
        if (flutter_) flutter_->carry(ion);
    }
    if (mixture_) mixture_->add_up_fluxes();
    if (model_.physics.currents) find_current_fluxes(stage_, grid_.layout());
    if (flutter_) flutter_->carry_current(stage_);
    if (model_.sources_vary) find_formula_sources();
}

// In a mixture they act on the first ion, but for the electrode's charge.
void Plasma::find_formula_sources() {
    find_sources(stage_, model_.sources.view());
    if (mixture_) find_sources(ions().front(), model_.sources.view());
}

double Plasma::largest_rate() {
    find_rates(stage_, rates_.data());
    return grid_.ranks().max(exec::largest(rates_));
}

void Plasma::advance(double time, double dt) {
    balance_.clear();
    int failures = 0;
    for (double left = dt, step = dt; left > 0;) {
        step = left / std::max(1.0, std::ceil(left / step - 1e-9));
        try {
            try_step(time + (dt - left), step);
            left = step < left * (1 - 1e-9) ? left - step : 0;
            step = next_step_;
            if (step < 1e-6 * dt)
                throw RunError("the time step has collapsed to {:.3g} s {}", step, describe_time_step());
        } catch (const StepFailure& failure) {
            if (++failures > most_retries) throw RunError("{}, even with a step of {:.3g} s", failure.what(), step);
            ++retries_;
            steps_.clear();
            step /= 2;
        }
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

io::Box Plasma::own_box() const {
    const auto& layout = grid_.layout();
    return io::Box::rows(layout.total_rows(), layout.first(), layout.rows(), layout.planes());
}

void Plasma::save(io::CheckpointWriter& checkpoint) {
    auto& numbers = checkpoint.manifest().numbers;
    numbers["next_step"] = next_step_;
    numbers["retries"] = retries_;
    numbers["longest_step"] = longest_step_;
    numbers["short_steps"] = short_steps_;
    if (model_.physics.kinetic) numbers["steps_taken"] = static_cast<double>(steps_taken_);
    for (const Atoms& atoms : atoms_)
        if (atoms.kinetic) atoms.kinetic->save(checkpoint, atoms.species.name_of(0) + "_profile");
    for (std::size_t n = 0; n < steps_.size(); ++n) numbers[stored_name("step", n + 1)] = steps_[n];
    for (std::size_t n = 0; const auto& name : balance_names(model_)) numbers[name] = balance()[n++];
    std::vector<double> values(grid_.layout().size());
    for (std::size_t age = 0; age <= steps_.size(); ++age)
        for (const auto& [which, info] : model_.stored_fields()) {
            exec::download(values.data(), &states_[age].view()(which, 0), values.size() * sizeof(double));
            checkpoint.write(stored_name(info.name, age), info.unit, own_box(), values.data());
        }
}

void Plasma::resume(const io::CheckpointReader& checkpoint) {
    for (int age = 1; age < model_.order && checkpoint.manifest().numbers.contains(stored_name("step", age)); ++age)
        steps_.push_back(checkpoint.number(stored_name("step", age)));
    std::vector<double> values(grid_.layout().size());
    for (std::size_t age = 0; age <= steps_.size(); ++age)
        for (const auto& [which, info] : model_.stored_fields()) {
            if (!values.empty()) checkpoint.read(stored_name(info.name, age), own_box(), values.data());
            exec::upload(&states_[age].view()(which, 0), values.data(), values.size() * sizeof(double));
        }
    look_at_present(checkpoint.manifest().time);
    next_step_ = checkpoint.number("next_step");
    retries_ = checkpoint.number("retries");
    longest_step_ = checkpoint.number("longest_step");
    short_steps_ = static_cast<int>(checkpoint.number("short_steps"));
    if (model_.physics.kinetic) steps_taken_ = static_cast<std::int64_t>(checkpoint.number("steps_taken"));
    for (Atoms& atoms : atoms_)
        if (atoms.kinetic) atoms.kinetic->resume(checkpoint, atoms.species.name_of(0) + "_profile");
    for (const auto& name : balance_names(model_)) balance_.push_back(checkpoint.number(name));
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

std::string Plasma::describe_time_step() const {
    return fmt::format("({} {})", change_sets_step_ ? "the plasma changes fastest" : "signals are fastest",
                       describe_largest(change_sets_step_ ? changes_ : rates_, stage_.next));
}

std::string Plasma::describe_largest(const exec::Array<double>& values, Fields state) const {
    const auto own = values.download();
    const auto found = std::ranges::max_element(own);
    const auto all = grid_.ranks().all_gather(own.empty() ? -1 : *found);
    const int owner = static_cast<int>(std::ranges::max_element(all) - all.begin());
    std::string text;
    if (owner == grid_.ranks().rank()) {
        const int place = static_cast<int>(found - own.begin());
        const Mesh& mesh = grid_.mesh();
        const Cell& cell = grid_.cell(place / mesh.planes);
        const auto value = [&](int which) {
            double number = 0;
            exec::download(&number, &state[which](place), sizeof number);
            return number;
        };
        text = fmt::format(
            "at ({:.4g}, {:.4g}, {:.4g}), psi = {:.4g}: n = {:.3g}, u = {:.3g}, Te = {:.3g}, Ti = {:.3g}",
            cell.centre.r, cell.centre.z, mesh.third_coordinate(place % mesh.planes), cell.level, value(field::density),
            value(field::velocity), value(field::electron_temperature), value(field::ion_temperature));
    }
    return grid_.ranks().broadcast(text, owner);
}

}  // namespace flumen::edge
