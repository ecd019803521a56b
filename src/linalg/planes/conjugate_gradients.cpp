#include "linalg/planes/conjugate_gradients.hpp"

#include <cmath>

#include "linalg/krylov/sum_over.hpp"

namespace flumen::linalg {
namespace {

/// Takes `step` times `image` from the residual, sets `smoothed` to that over the diagonal, and sums their product.
void reduce(int size, double step, const double* image, const double* diagonal, double* residual, double* smoothed,
            comm::ExactSumView sums) {
    sum_over("cg.reduce", size, sums, 0, [=] FLUMEN_DEVICE(std::int64_t i) {
        const double left = residual[i] - step * image[i];
        const double divided = left * exec::reciprocal(diagonal[i]);
        residual[i] = left;
        smoothed[i] = divided;
        return left * divided;
    });
}

}  // namespace

ConjugateGradients::ConjugateGradients(const PlaneMatrix& matrix) : matrix_(matrix), residual_(matrix.layout().size()) {
    for (auto* vector : {&direction_, &image_}) vector->assign_bytes(matrix.layout().size_with_ghosts(), 0);
}

Convergence ConjugateGradients::solve(const Operator& preconditioner, const double* diagonal, const double* b,
                                      double* x, const Tolerance& tolerance) {
    const int size = matrix_.layout().size();
    const auto& ranks = matrix_.layout().ranks();
    double* residual = residual_.data();
    double* direction = direction_.data();
    double* image = image_.data();
    Convergence state;
    double energy = 0;  // x . b for the solution: x . (b + r) for the guess, and what each step takes from the error
    const auto has_ended = [&](double square) {
        const double error = std::sqrt(std::abs(square));
        const double scale = std::sqrt(std::abs(energy));
        state.residual = error == 0 ? 0 : error / scale;
        state.reached =
            error <= tolerance.relative * scale && std::isfinite(scale) && (state.iterations > 0 || error == 0);
        return state.reached || !std::isfinite(error) || state.iterations >= tolerance.most_iterations;
    };

    auto sums = sums_.start(2);
    matrix_.multiply({.x = x, .result = residual, .sign = -1, .given = b}, sums, 1);
    double step = 0;
    for (double before = 0, gain = 0;; ++state.iterations) {
        const bool is_first = state.iterations == 0;
        double* smoothed = is_first ? direction : image;
        reduce(size, step, is_first ? residual : image, diagonal, residual, smoothed, sums);
        const auto totals = sums_.finish(ranks);
        energy += is_first ? totals[1] : step * before;
        double square = totals[0];
        if (preconditioner) {
            // Once a step has taken the smooth part of the error, the two norms fall together. So the cheap one, with
            // a margin, spares most solves the preconditioning that would only tell that they have ended.
            if (state.iterations > 1 && has_ended(1.5 * gain * totals[0]) && state.reached) break;
            preconditioner(residual, smoothed);
            sum_over("cg.dot", size, sums_.start(1), 0,
                     [=] FLUMEN_DEVICE(std::int64_t i) { return residual[i] * smoothed[i]; });
            square = sums_.finish(ranks)[0];
            gain = square / totals[0];
        }
        if (has_ended(square)) break;
        const double kept = is_first ? 0 : square / before;
        exec::for_each("cg.turn", is_first ? 0 : size, [=] FLUMEN_DEVICE(std::int64_t i) {
            x[i] += step * direction[i];
            direction[i] = image[i] + kept * direction[i];
        });
        before = square;
        matrix_.multiply({direction, image}, sums_.start(1));
        step = before / sums_.finish(ranks)[0];
        sums = sums_.start(1);
    }
    exec::for_each("cg.end", state.iterations == 0 ? 0 : size,
                   [=] FLUMEN_DEVICE(std::int64_t i) { x[i] += step * direction[i]; });
    return state;
}

}  // namespace flumen::linalg
