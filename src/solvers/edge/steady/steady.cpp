#include "solvers/edge/steady/steady.hpp"

#include <algorithm>
#include <cmath>

#include "exec/timers.hpp"

namespace flumen::edge {

Steady::Steady(const Model& model, const Grid& grid, Plasma& plasma)
    : model_(model),
      grid_(grid),
      plasma_(plasma),
      unknowns_(model, grid, plasma),
      jacobian_(grid, unknowns_.width(), model.physics.drifts == 1),
      krylov_(grid.ranks(), unknowns_.size()),
      equations_(unknowns_.size()),
      moved_(unknowns_.size()),
      side_(unknowns_.size()),
      change_(unknowns_.size()),
      imbalance_(unknowns_.hold()) {
    last_change_.assign_bytes(unknowns_.size(), 0);
    plasma_.keep_evaluation();
}

void Steady::save(io::CheckpointWriter& checkpoint) const {
    checkpoint.manifest().numbers.insert({{"pseudo_step", step_},
                                          {"last_size", last_size_},
                                          {"lag", lag_},
                                          {"falls", falls_},
                                          {"step_before_falls", step_before_falls_}});
    grid_.save(checkpoint, fmt::format("last_change.{}", unknowns_.width()), "", unknowns_.width(),
               last_change_.download());
}

void Steady::resume(const io::CheckpointReader& checkpoint) {
    step_ = checkpoint.number("pseudo_step");
    last_size_ = checkpoint.number("last_size");
    lag_ = checkpoint.number("lag");
    falls_ = static_cast<int>(checkpoint.number("falls"));
    step_before_falls_ = checkpoint.number("step_before_falls");
    unknowns_.let_limits_follow(1 - lag_);
    // With other fields frozen it has other unknowns.
    const std::string name = fmt::format("last_change.{}", unknowns_.width());
    if (checkpoint.has(name)) last_change_.upload(grid_.load(checkpoint, name, unknowns_.width()));
}

// The factors are those of the terms within a cell's reach. GMRES adds the others: the means along the core boundary,
// the wall's potential, the vorticity's stretching and the puffs' feedback. They precondition from the left, so that
// its norm is that of the relative change.
void Steady::find_change() {
    unknowns_.find_equations(step_, Plasma::Terms::all, equations_.data());
    jacobian_.factor([&](const double* change, double* result) {
        unknowns_.move(change);
        unknowns_.find_equations(step_, Plasma::Terms::nearby, result);
    });
    jacobian_.solve(equations_.data(), side_.data());
    krylov_.combine(-1, side_.data(), 0, side_.data(), side_.data());
    exec::copy(change_.data(), side_.data(), side_.size() * sizeof(double));
    if (!model_.has_far_terms()) return;
    const auto product = [&](const double* vector, double* result) {
        const double factor = Jacobian::nudge / std::max(unknowns_.largest(vector), 1e-100);
        unknowns_.move(vector, factor);
        unknowns_.find_equations(step_, Plasma::Terms::all, moved_.data());
        krylov_.combine(1 / factor, moved_.data(), -1 / factor, equations_.data(), moved_.data());
        jacobian_.solve(moved_.data(), result);
    };
    const auto identity = [&](const double* vector, double* result) {
        exec::copy(result, vector, side_.size() * sizeof(double));
    };
    // A rough change will do, since the imbalance alone says when the search has ended.
    constexpr int most = 40;
    krylov_.gmres(product, identity, side_.data(), change_.data(), {.relative = 1e-2, .most_iterations = most}, most);
}

// Steps that shrink again and again are following a mode that grows. One far longer than its growth time damps it.
double Steady::next_step(double factor, bool swings) {
    constexpr int most_falls = 5;
    falls_ = factor < 1 && !swings ? falls_ + 1 : 0;
    if (falls_ == 1) step_before_falls_ = step_;
    if (falls_ < most_falls) return factor * step_;
    falls_ = 0;
    return 10 * step_before_falls_;
}

void Steady::iterate() {
    constexpr double longest = 30;  // s
    constexpr double shortest = 1e-13;
    const exec::Phase phase("newton");
    Unknowns::Size size{};
    // Over the relative change that a step aims at, in any one cell and in the mean.
    const auto excess = [&] { return std::max(size.largest / 0.5, size.mean / 0.2); };
    for (;; step_ /= 5) {
        if (step_ < shortest)
            throw RunError("the search for the steady state fails even with steps of {:.3g} s", step_);
        find_change();
        size = unknowns_.measure(change_.data(), last_change_.data());
        if (excess() < 8) break;
        unknowns_.let_limits_follow(0);
        lag_ = 1;
        unknowns_.move(nullptr);
    }
    // A change that undoes the last has leapt over a kink. A part of it lands between the two.
    const bool swings = size.along_last < -0.4;
    const double taken = std::min(swings ? 1 / (1 - std::max(size.along_last, -2.0)) : 1.0, 1 / excess());
    krylov_.combine(taken, change_.data(), 0, change_.data(), last_change_.data());
    unknowns_.move(last_change_.data());
    // The limits lag less and less while the changes are small and fall.
    const bool is_calm = size.largest < std::min(0.1, 1.5 * last_size_) && !swings;
    lag_ = std::clamp(is_calm ? 0.3 * lag_ : 5 * lag_, 1e-3, 1.0);
    unknowns_.let_limits_follow(1 - lag_);
    last_size_ = size.largest;
    step_ = std::min(longest, next_step(std::clamp(1 / excess(), 0.3, swings ? 0.5 : 2.5), swings));

    imbalance_ = unknowns_.hold();
    if (std::isinf(imbalance_)) throw RunError("the search for the steady state has made the plasma NaN");
    plasma_.keep_evaluation();
}

}  // namespace flumen::edge
