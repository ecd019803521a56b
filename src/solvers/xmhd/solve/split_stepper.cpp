#include "solvers/xmhd/solve/split_stepper.hpp"

namespace flumen::xmhd {
namespace {

Mask flow() { return mhd_form().mask_of({"U", "omega", "chi"}); }

}  // namespace

std::vector<Mask> solves_of(const Model& model, const Scheme& scheme) {
    if (!scheme.is_split) return {model.solved()};
    const Mask density = mhd_form().mask_of({"n"});
    std::vector<Mask> solves;
    for (const Mask unknowns : {flow(), density, ~(flow() | density)})
        if ((unknowns & model.solved()) != 0) solves.push_back(unknowns & model.solved());
    return solves;
}

SplitStepper::SplitStepper(Nonlinear& dynamics, const Scheme& scheme, Vector values)
    : Stepper(dynamics, scheme, std::move(values)) {
    for (const Mask unknowns : solves_of(dynamics.assembler().model(), scheme))
        parts_.push_back(dynamics.part(unknowns));
}

std::vector<ImplicitSystem*> SplitStepper::systems() {
    std::vector<ImplicitSystem*> all;
    all.reserve(parts_.size());
    for (const auto& part : parts_) all.push_back(&part->system());
    return all;
}

void SplitStepper::solve_for(Mask unknowns, double time, double dt, Sources sources) {
    const double theta = scheme_.theta;
    for (const auto& part : parts_) {
        if ((part->assembler().model().solved() & unknowns) == 0) continue;
        part->assembler().set_parameter("lag", theta * theta * dt * dt);
        part->add_sources(sources == Sources::within ? dynamics_->sources() : SourceTable{});
        converge(*part, time + theta * dt, {theta, 1 / dt}, [&] {
            add_in(part->assembler().space(), unknowns, values, theta, change, at_);
            combine(1 / dt, change, 0, change, rates_);
        });
        if (sources == Sources::apart && dynamics_->sources().count > 0) add_sources(*part, time + theta * dt);
    }
}

// By the matrix of the solve that has just left them out.
void SplitStepper::add_sources(Nonlinear& part, double time) {
    part.residual(at_, rates_, time, excess_);
    part.add_sources(dynamics_->sources());
    part.residual(at_, rates_, time, residual_);
    combine(1, residual_, -1, excess_, residual_);
    part.system().solve_whole(residual_, excess_, scheme_.solve_tolerance);
    combine(1, values, -1 / scheme_.theta, excess_, values);
}

void SplitStepper::advance(double time, double dt) {
    const Space& space = dynamics_->assembler().space();
    if (last_dt > 0)
        combine(dt / last_dt, change, 0, change, change);
    else
        solve_for(~flow(), time, dt, Sources::none);
    copy(change, guess_);
    add_in(space, ~flow(), values, 0.5, change, values);
    solve_for(flow(), time, dt, Sources::within);
    add_in(space, flow(), values, 1, change, values);
    solve_for(~flow(), time + dt / 2, dt, Sources::apart);
    add_in(space, ~flow(), values, 0.5, change, values);
    last_dt = dt;
}

std::unique_ptr<Stepper> make_stepper(Dynamics& dynamics, const Scheme& scheme, Vector values) {
    if (!scheme.is_split) return std::make_unique<Stepper>(dynamics, scheme, std::move(values));
    return std::make_unique<SplitStepper>(dynamic_cast<Nonlinear&>(dynamics), scheme, std::move(values));
}

}  // namespace flumen::xmhd
