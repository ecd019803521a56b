#include "solvers/xmhd/solve/implicit_system.hpp"

#include <algorithm>
#include <cmath>

#include "exec/timers.hpp"

namespace flumen::xmhd {

void ImplicitSystem::require_finite(const Vector& diagonal) const {
    linalg::Krylov sums(sharers_, diagonal.count());
    if (!std::isfinite(sums.dot(diagonal.data(), diagonal.data()))) throw RunError("the matrix holds a NaN");
}

void ImplicitSystem::factor() {
    const exec::Phase phase("factor");
    try {
        find_factors();
    } catch (const Error& error) {
        throw RunError("the solve for {} failed: {}", name_, error.what());
    }
    factors_ = Factors::fresh;
    fewest_iterations_ = effort_.most_iterations;
    extra_iterations_ = 0;
    ++factorisations_;
}

linalg::Convergence ImplicitSystem::iterate(const Vector& b, Vector& x, double tolerance) {
    const exec::Phase phase("solve");
    if (!krylov_) krylov_.emplace(sharers_, b.count());
    scale(b, side_);
    for (Vector* vector : {&x, &sizes_}) vector->resize(b.size());
    const linalg::Operator matrix = [&](const double* from, double* to) { apply(from, to, false); };
    const linalg::Operator factors = [&](const double* from, double* to) { precondition(from, to); };
    const auto norm = [&](const Vector& vector) { return std::sqrt(krylov_->dot(vector.data(), vector.data())); };
    factors(side_.data(), x.data());
    if (factors_ == Factors::fresh && effort_.is_exact) {
        const auto at_once = krylov_->gmres(matrix, factors, side_.data(), x.data(), {tolerance, 0, 0});
        if (at_once.reached) return at_once;
    }
    // No residual can be smaller than the round-off in A x. The cap keeps a wild x from excusing itself.
    apply(x.data(), sizes_.data(), true);
    const double round_off = std::min(2e-15 * norm(sizes_), 1e-5 * norm(side_));
    const int with_old_factors = effort_.factors + (effort_.is_exact ? 0 : last_iterations_);
    const int most = factors_ == Factors::fresh ? effort_.most_iterations : with_old_factors;
    const auto outcome =
        krylov_->gmres(matrix, factors, side_.data(), x.data(), {tolerance, round_off, most}, effort_.restart);
    iterations_ += outcome.iterations;
    return outcome;
}

void ImplicitSystem::solve(const Vector& b, Vector& x, double tolerance) {
    if (factors_ == Factors::useless || (factors_ == Factors::old && extra_iterations_ >= effort_.factors)) factor();
    linalg::Convergence outcome = iterate(b, x, tolerance);
    if (factors_ == Factors::old && !outcome.reached) {
        factor();
        outcome = iterate(b, x, tolerance);
    } else if (factors_ == Factors::old) {
        fewest_iterations_ = std::min(fewest_iterations_, outcome.iterations);
        extra_iterations_ += outcome.iterations - fewest_iterations_;
    }
    outcome.require(name_);
    last_iterations_ = outcome.iterations;
    most_iterations_ = std::max(most_iterations_, outcome.iterations);
    scale(x, x);
}

}  // namespace flumen::xmhd
