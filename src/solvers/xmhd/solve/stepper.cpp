#include "solvers/xmhd/solve/stepper.hpp"

namespace flumen::xmhd {

namespace {

linalg::Krylov owned_part(const Assembler& assembler) {
    const Space& space = assembler.space();
    return {space.held().sharers(),
            std::int64_t{space.held().owned()} * space.selection(assembler.model().form().unknown_count()).size()};
}

}  // namespace

Stepper::Stepper(Dynamics& dynamics, const Scheme& scheme, Vector values)
    : values(std::move(values)),
      change(zeros(this->values.size())),
      dynamics_(&dynamics),
      scheme_(scheme),
      owned_(owned_part(dynamics.assembler())) {}

double Stepper::norm(const Vector& vector) { return std::sqrt(owned_.dot(vector.data(), vector.data())); }

void Stepper::advance(double time, double dt) {
    const double ratio = last_dt > 0 ? dt / last_dt : 0;
    const double history = scheme_.is_bdf2 ? ratio / (1 + ratio) : 0;
    // BDF2 begins with the θ step that has the same matrix.
    const Weights weights{scheme_.is_bdf2 && ratio == 0 ? 2.0 / 3 : scheme_.theta, (1 + history) / dt};
    std::swap(before_, change);
    // One Newton step from δ = 0 would be of first order, since n ∂v/∂t is not linear. From a straight line it is not.
    combine(ratio, before_, 0, before_, guess_);
    copy(guess_, change);
    const auto evaluate = [&] {
        combine(1, values, weights.state, change, at_);
        combine(weights.rate, change, -history * ratio / dt, before_, rates_);
    };
    converge(*dynamics_, time + weights.state * dt, weights, evaluate);
    evaluate();
    combine(1, values, 1, change, values);
    last_dt = dt;
}

void Stepper::converge(Dynamics& dynamics, double time, Weights weights, const std::function<void()>& evaluate) {
    const bool is_linear = dynamics.assembler().space().toroidal().kind == Toroidal::harmonic;
    const int iterations = std::max(scheme_.most_iterations, last_dt > 0 || is_linear ? 1 : 2);
    if (scheme_.solve_iterations) dynamics.system().limit_iterations(*scheme_.solve_iterations);
    for (int iteration = 1; iteration <= iterations; ++iteration) {
        evaluate();
        dynamics.residual(at_, rates_, time, residual_);
        dynamics.linearise(at_, rates_, time, {1, weights.rate / weights.state});
        dynamics.system().solve_whole(residual_, excess_, scheme_.solve_tolerance);
        combine(1, change, -1 / weights.state, excess_, change);
        if (scheme_.most_iterations == 1) continue;
        if (norm(excess_) <= scheme_.newton_tolerance * norm(change) + 1e-13 * norm(values)) break;
        if (iteration == iterations)
            throw RunError(
                "Newton's method did not converge: correction {} is {:.3g} of the step's change. Take a smaller "
                "time.dt, or more time.iterations",
                iteration, norm(excess_) / norm(change));
    }
}

void Stepper::require_bounded() {
    if (first_norm_ == 0) first_norm_ = norm(values);
    if (!(norm(values) <= 1e3 * first_norm_))
        throw RunError(
            "the fields have grown a thousandfold, so the steps are unstable. Take a smaller time.dt, or give "
            "time.tolerance");
}

double Stepper::error() {
    combine(1, change, -1, guess_, excess_);
    const Model& model = dynamics_->assembler().model();
    double largest = 0;
    for (int unknown = 0; unknown < model.form().unknown_count(); ++unknown)
        if (has_bit(model.solved() & ~model.form().algebraic_unknowns(), unknown))
            for (const double value : at_nodes(dynamics_->assembler().space(), excess_, unknown, work_))
                largest = std::max(largest, std::abs(value));
    return dynamics_->assembler().space().held().sharers().max(largest);
}

Complex Stepper::growth() {
    const LinearSystem& system = dynamic_cast<Linearised&>(*dynamics_).system();
    system.pack(at_, residual_);
    system.pack(rates_, excess_);
    const double square = project_on(residual_.data(), 1, residual_, work_)[0].real();
    return square > 0 ? project_on(residual_.data(), 1, excess_, work_)[0] / square : 0;
}

}  // namespace flumen::xmhd
