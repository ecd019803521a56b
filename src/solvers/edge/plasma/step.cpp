// One step of the plasma: its terms, in their order.
#include <algorithm>

#include "exec/timers.hpp"
#include "solvers/edge/plasma/plasma.hpp"
#include "solvers/edge/species/radiators.hpp"

namespace flumen::edge {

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

// In a mixture they act on the first ion, but for the electrode's charge.
void Plasma::find_formula_sources() {
    find_sources(stage_, model_.sources.view());
    if (mixture_) find_sources(ions().front(), model_.sources.view());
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

}  // namespace flumen::edge
