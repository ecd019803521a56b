#include "solvers/amr/hydro/dynamics.hpp"

#include <algorithm>
#include <cmath>

namespace flumen::amr {

std::vector<config::Key> Dynamics::keys() {
    using config::Type;
    std::vector<config::Key> keys{
        {.path = "time.scheme",
         .type = Type::choice,
         .help = "Time integrator: MUSCL-Hancock, or Runge-Kutta at twice the cost.",
         .fallback = "\"hancock\"",
         .choices = Schemes::names()},
        {.path = "hydro.frozen",
         .type = Type::flag,
         .help = "The gas does not flow; only diffusion and sources act.",
         .fallback = "false"},
        {.path = "time.cfl",
         .help = "The step is this over the largest sum, over the axes, of (speed + fastest wave's speed) / cell size.",
         .fallback = "0.9",
         .range = {.least = 0, .most = 1, .open_below = true}},
        {.path = "time.local_levels",
         .type = Type::integer,
         .help = "So many of the finest levels each take two steps for one of the level above. 0 is one step for all.",
         .fallback = "0",
         .range = {0, 20}}};
    std::ranges::copy(Stage::keys(), std::back_inserter(keys));
    return keys;
}

Dynamics::Dynamics(config::Case& settings, const Geometry& geometry, const GasModel& model, const GasHalos& halos,
                   Ledger& ledger)
    : local_(model, halos), ledger_(ledger), is_local_(geometry.local_levels > 0) {
    const auto hydro = settings.table("hydro");
    const auto time = settings.table("time");
    if (is_local_ &&
        (!model.has_gas || hydro.flag("frozen") || time.text("scheme") != "hancock" || hydro.has("first_order")))
        time.refuse("local_levels", "needs a gas that flows by the scheme hancock, without hydro.first_order");
    if (!model.has_gas || hydro.flag("frozen")) return;
    stage_ = std::make_unique<Stage>(settings, model, halos, ledger);
    scheme_ = Schemes::make(time.text("scheme"));
    cfl_ = time.number("cfl");
}

double Dynamics::advance(Mesh& mesh, std::span<exec::FieldSet> states, double rate, double time, double dt) {
    if (is_frozen()) return rate;
    const double stable = std::max(1.0, cfl_ / 0.9);
    if (is_local_) {
        stage_->set_cleaning(mesh, rate);
        const Ledger before = ledger_;
        if (rate * dt <= stable)
            if (const double fastest = local_.advance(*stage_, mesh, states, time, dt); fastest * dt <= stable)
                return fastest;
        if (rate * dt <= stable) std::swap(states[0], states[2]);
        ledger_ = before;
        ++redone_steps_;
    }
    // More than one piece also where diffusion has heated the gas since the step was chosen.
    const double speed_up = is_local_ ? 1 / mesh.geometry().step_share(mesh.finest_level()) : 1;
    for (double left = dt;;) {
        const double courant = left * rate * speed_up;
        const double pieces = courant <= stable ? 1 : std::ceil(courant / cfl_ * (1 - 1e-12));
        if (pieces > 1e4 * speed_up)
            throw RunError("the gas has sped up {:.3g} times within one step", pieces / speed_up);
        stage_->set_cleaning(mesh, rate);
        if (local_.kick) local_.kick(states[0], nullptr, left / pieces / 2);
        rate = scheme_->advance(*stage_, mesh, states, time + (dt - left), left / pieces);
        std::swap(states[0], states[1]);
        if (local_.kick) local_.kick(states[0], nullptr, left / pieces / 2);
        if (pieces == 1 || rate == exec::infinity) return rate;
        left -= left / pieces;
    }
}

}  // namespace flumen::amr
