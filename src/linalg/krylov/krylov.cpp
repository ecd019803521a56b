// The methods follow Saad, Iterative Methods for Sparse Linear Systems (2003), algorithms 9.1, 7.7 and 9.6.
#include "linalg/krylov/krylov.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/krylov/sum_over.hpp"

namespace flumen::linalg {
namespace {

void add_dot(std::int64_t size, comm::ExactSumView sums, int which, const double* a, const double* b) {
    sum_over("krylov.dot", size, sums, which, [=] FLUMEN_DEVICE(std::int64_t i) { return a[i] * b[i]; });
}

/// Moves x along `direction` and the residual with it, and sums x . b.
void descend(std::int64_t size, comm::ExactSumView sums, double step, const double* direction, const double* image,
             const double* b, double* x, double* residual) {
    sum_over("krylov.descend", size, sums, 1, [=] FLUMEN_DEVICE(std::int64_t i) {
        residual[i] -= step * image[i];
        x[i] += step * direction[i];
        return x[i] * b[i];
    });
}

/// Records the residual, and says whether to stop.
bool is_over(Convergence& state, double residual, double scale, const Tolerance& tolerance) {
    state.reached = residual <= std::max(tolerance.relative * scale, tolerance.absolute) && std::isfinite(scale);
    state.residual = residual == 0 ? 0 : residual / scale;
    return state.reached || !std::isfinite(residual) || state.iterations >= tolerance.most_iterations;
}

}  // namespace

const Convergence& Convergence::require(const std::string& system) const {
    if (!reached)
        throw RunError("the solve for {} did not converge: the relative residual is {:.3g} after {} iterations", system,
                       residual, iterations);
    return *this;
}

double* Krylov::work(int which) {
    while (std::ssize(work_) <= which) work_.emplace_back().assign_bytes(size_ + halo_, 0);
    return work_[which].data();
}

double Krylov::dot(const double* a, const double* b) {
    add_dot(size_, sums_.start(1), 0, a, b);
    return sums_.finish(ranks_)[0];
}

void Krylov::combine(double a, const double* x, double b, const double* y, double* result) const {
    exec::for_each("krylov.combine", size_, [=] FLUMEN_DEVICE(std::int64_t i) { result[i] = a * x[i] + b * y[i]; });
}

void Krylov::find_residual(const Operator& matrix, const double* b, const double* x, double* residual) const {
    matrix(x, residual);
    combine(1, b, -1, residual, residual);
}

Convergence Krylov::cg(const Operator& matrix, const Operator& preconditioner, const double* b, double* x,
                       const Tolerance& tolerance) {
    double* residual = work(0);
    double* direction = work(1);
    double* image = work(2);  // of the direction under the matrix, or of the residual under the preconditioner
    find_residual(matrix, b, x, residual);
    auto sums = sums_.start(2);
    add_dot(size_, sums, 1, x, b);
    Convergence state;
    for (double before = 0;; ++state.iterations) {
        double* smoothed = state.iterations == 0 ? direction : image;
        preconditioner(residual, smoothed);
        add_dot(size_, sums, 0, residual, smoothed);
        const auto totals = sums_.finish(ranks_);
        if (is_over(state, std::sqrt(std::abs(totals[0])), std::sqrt(std::abs(totals[1])), tolerance)) return state;
        if (state.iterations > 0) combine(1, smoothed, totals[0] / before, direction, direction);
        before = totals[0];
        matrix(direction, image);
        const double step = before / dot(direction, image);
        sums = sums_.start(2);
        descend(size_, sums, step, direction, image, b, x, residual);
    }
}

Convergence Krylov::bicgstab(const Operator& matrix, const Operator& preconditioner, const double* b, double* x,
                             const Tolerance& tolerance) {
    double* residual = work(0);
    double* shadow = work(1);
    double* direction = work(2);
    double* image = work(3);
    double* smoothed = work(4);
    double* correction = work(5);
    const double scale = std::sqrt(dot(b, b));
    Convergence state;
    const auto has_ended = [&] { return is_over(state, std::sqrt(dot(residual, residual)), scale, tolerance); };
    // The updated residual drifts from the true one, so each apparent end, and each breakdown, starts afresh.
    for (find_residual(matrix, b, x, residual); !has_ended(); find_residual(matrix, b, x, residual)) {
        for (double* copy : {shadow, direction}) exec::copy(copy, residual, size_ * sizeof(double));
        for (double rho = dot(shadow, residual); rho != 0;) {
            ++state.iterations;
            preconditioner(direction, smoothed);
            matrix(smoothed, image);
            const double alpha = rho / dot(shadow, image);
            combine(1, x, alpha, smoothed, x);
            combine(1, residual, -alpha, image, residual);
            if (has_ended()) break;
            preconditioner(residual, smoothed);
            matrix(smoothed, correction);
            const double omega = dot(correction, residual) / dot(correction, correction);
            combine(1, x, omega, smoothed, x);
            combine(1, residual, -omega, correction, residual);
            if (has_ended() || omega == 0) break;
            const double before = std::exchange(rho, dot(shadow, residual));
            combine(1, direction, -omega, image, direction);
            combine(1, residual, rho / before * alpha / omega, direction, direction);
        }
    }
    return state;
}

// Classical Gram-Schmidt, twice: as accurate as the modified one, with few sums over the ranks.
std::vector<double> Krylov::orthogonalise(int count) {
    double* next = work(2 * count);
    std::vector<double> column(count + 1, 0.0);
    for (int pass = 0; pass < 2; ++pass) {
        const auto sums = sums_.start(count);
        for (int n = 0; n < count; ++n) add_dot(size_, sums, n, work(2 * n), next);
        const auto parts = sums_.finish(ranks_);
        for (int n = 0; n < count; ++n) {
            combine(1, next, -parts[n], work(2 * n), next);
            column[n] += parts[n];
        }
    }
    column[count] = std::sqrt(dot(next, next));
    return column;
}

Convergence Krylov::gmres(const Operator& matrix, const Operator& preconditioner, const double* b, double* x,
                          const Tolerance& tolerance, int restart) {
    // Work vector 2n is basis vector n, and 2n + 1 its image under the preconditioner.
    const double scale = std::sqrt(dot(b, b));
    for (Convergence state;;) {
        find_residual(matrix, b, x, work(0));
        double length = std::sqrt(dot(work(0), work(0)));
        if (is_over(state, length, scale, tolerance)) return state;

        std::vector<std::vector<double>> columns;  // of the Hessenberg matrix, rotated to a triangle
        std::vector<std::pair<double, double>> rotations;
        std::vector<double> side{length};
        for (int n = 0; n < restart; ++n) {
            ++state.iterations;
            combine(1 / length, work(2 * n), 0, work(2 * n), work(2 * n));
            preconditioner(work(2 * n), work(2 * n + 1));
            matrix(work(2 * n + 1), work(2 * n + 2));
            auto& column = columns.emplace_back(orthogonalise(n + 1));
            length = column[n + 1];
            for (int row = 0; row < n; ++row) {
                const auto [c, s] = rotations[row];
                const double upper = std::exchange(column[row], c * column[row] + s * column[row + 1]);
                column[row + 1] = c * column[row + 1] - s * upper;
            }
            const double diagonal = std::hypot(column[n], length);
            const auto [c, s] = rotations.emplace_back(column[n] / diagonal, length / diagonal);
            column[n] = diagonal;
            side.push_back(-s * side[n]);
            side[n] *= c;
            if (is_over(state, std::abs(side[n + 1]), scale, tolerance)) break;
        }
        for (int n = static_cast<int>(columns.size()) - 1; n >= 0; --n) {
            const double weight = side[n] / columns[n][n];
            for (int row = 0; row < n; ++row) side[row] -= weight * columns[n][row];
            combine(1, x, weight, work(2 * n + 1), x);
        }
    }
}

}  // namespace flumen::linalg
