#include "solvers/xmhd/solve/dynamics.hpp"

#include "exec/timers.hpp"

namespace flumen::xmhd {

namespace {

std::unique_ptr<ImplicitSystem> make_system(Assembler& assembler, const Constraints& constraints,
                                            const Preconditioners& preconditioners, const char* name) {
    if (assembler.space().toroidal().kind == Toroidal::wedges)
        return std::make_unique<WedgeSystem>(assembler, constraints, preconditioners, name);
    return std::make_unique<LinearSystem>(assembler, constraints, name);
}

constexpr double tight_tolerance = 1e-10;

}  // namespace

Dynamics::Dynamics(const Space& space, const Model& model, const Constraints& constraints,
                   const Preconditioners& preconditioners)
    : assembler_(space, model),
      system_(make_system(assembler_, constraints, preconditioners, "the fields")),
      constraints_(constraints) {}

void Dynamics::complete(Vector& values) {
    const Model algebraic = assembler_.model().restricted_to(assembler_.model().form().algebraic_unknowns());
    if (algebraic.solved() == 0) return;
    Assembler assembler(assembler_.space(), algebraic);
    const auto system = make_system(assembler, constraints_to_complete(), {ToroidalFactors::Kind::modes},
                                    "the unknowns without a time derivative");
    system->set({.values = shown(values, 0).values}, {});
    Vector defect;
    Vector excess;
    residual(values, zeros(values.size()), 0, defect);
    system->solve_whole(defect, excess, tight_tolerance);
    combine(1, values, -1, excess, values);
}

void complete_equilibrium(const Space& space, const Model& model, Vector& equilibrium) {
    const Model current = model.restricted_to(model.form().mask_of({"j"}));
    if (current.solved() != 0) Nonlinear(space, current, {}).complete(equilibrium);
}

Constraints Nonlinear::constraints_to_complete() const {
    // The current on the wall is yet to be found.
    return {constraints_.value & ~assembler_.model().form().mask_of({"j"}), constraints_.slope, constraints_.pinned};
}

void Nonlinear::freeze(const Vector& equilibrium) {
    assembler_.residual({.values = equilibrium.data(), .with_sources = false}, frozen_);
}

void Nonlinear::residual(const Vector& values, const Vector& rates, double time, Vector& result) {
    assembler_.residual({values.data(), rates.data(), time, true, source_table()}, result);
    if (frozen_.size() > 0) combine(1, result, -1, frozen_, result);
}

void Nonlinear::linearise(const Vector& values, const Vector& rates, double time, Weights weights) {
    system_->set({values.data(), rates.data(), time, true, source_table()}, weights);
}

Linearised::Linearised(const Space& space, const Model& model, const Constraints& constraints,
                       const Vector& equilibrium)
    : Dynamics(space, model, constraints), equilibrium_(equilibrium.data()), product_(system().packed_size()) {
    const State background{.values = equilibrium_, .with_sources = false};
    system().assemble(background, {1, 0}, stiffness_);
    system().assemble(background, {0, 1}, mass_);
    assembler_.residual(background, without_sources_);
    for (const Setting& setting : model.form().settings)
        has_sources_ = has_sources_ || (setting.kind == Setting::source && model.is_on(setting.name));
}

void Linearised::residual(const Vector& values, const Vector& rates, double time, Vector& result) {
    const exec::Phase phase("solve");
    sum_.resize(system().packed_size());
    system().pack(values, packed_);
    system().multiply(stiffness_, packed_.data(), sum_.data());
    system().pack(rates, packed_);
    system().multiply(mass_, packed_.data(), product_.data());
    combine(1, sum_, 1, product_, sum_);
    system().unpack(sum_, result);
    if (!has_sources_ && source_table() == nullptr) return;
    assembler_.residual({.values = equilibrium_, .time = time, .source_table = source_table()}, whole_);
    combine(1, whole_, -1, without_sources_, whole_);
    combine(1, result, 1, whole_, result);
}

void Linearised::linearise(const Vector& /*values*/, const Vector& /*rates*/, double /*time*/, Weights weights) {
    if (factored_ && factored_->state == weights.state && factored_->rate == weights.rate) return;
    system().set(weights.state, stiffness_, weights.rate, mass_);
    // Unless only round-off has changed the step, these factors will serve for long.
    if (!factored_ || std::abs(factored_->rate / weights.rate - 1) > 1e-6) system().factor();
    factored_ = weights;
}

Vector Linearised::response(double frequency) {
    Vector values = zeros(assembler_.vector_size());
    Vector sources;
    residual(values, values, 0, sources);
    combine(-1, sources, 0, sources, sources);
    shift({0, -frequency});
    system().solve_whole(sources, values, tight_tolerance);
    return values;
}

void Linearised::shift(Complex sigma) {
    system().set(1, stiffness_, sigma, mass_);
    system().factor();
    factored_.reset();
}

void Linearised::apply_inverse(const double* x, Vector& result) {
    const exec::Phase phase("solve");
    system().multiply(mass_, x, product_.data());
    system().solve(product_, result, tight_tolerance);
}

}  // namespace flumen::xmhd
