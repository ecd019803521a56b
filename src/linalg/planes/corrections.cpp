#include "linalg/planes/corrections.hpp"

#include <algorithm>

#include "linalg/krylov/sum_over.hpp"

namespace flumen::linalg {
namespace {

using Weights = Vec<double, Corrections::most>;

/// Row j has the products of correction j with those up to it, and then with the residual.
int row_start(int j) { return j * (j + 3) / 2; }

/// By Cholesky's method. A correction that is nearly a sum of the newer ones gets no weight.
Weights best_weights(std::vector<double> products, int count) {
    const auto at = [&](int j, int i) -> double& { return products[row_start(j) + i]; };
    Weights inverses{};
    for (int j = 0; j < count; ++j) {
        const double whole = at(j, j);
        for (int i = 0; i <= j; ++i)
            for (int m = 0; m < i; ++m) at(j, i) -= at(j, m) * at(i, m) * inverses[m];
        for (int m = 0; m < j; ++m) at(j, j + 1) -= at(j, m) * at(m, m + 1) * inverses[m];
        inverses[j] = at(j, j) > 1e-8 * whole && whole > 1e-250 ? 1 / at(j, j) : 0;
    }
    Weights weights{};
    for (int j = count - 1; j >= 0; --j) {
        for (int m = j + 1; m < count; ++m) at(j, j + 1) -= at(m, j) * weights[m];
        weights[j] = inverses[j] * at(j, j + 1);
    }
    return weights;
}

}  // namespace

Corrections::Corrections(const PlaneMatrix& matrix, int count) : matrix_(matrix), corrections_(count) {
    for (auto& correction : corrections_) correction.assign_bytes(matrix.layout().size_with_ghosts(), 0);
    if (count > 0) image_.resize(matrix.layout().size());
}

void Corrections::improve(const double* b, double* x) {
    if (corrections_.empty()) return;
    const int size = matrix_.layout().size();
    const int known = known_;
    double* image = image_.data();
    Vec<const double*, most> corrections{};
    Weights weights{};
    if (known > 0) {
        const auto sums = sums_.start(row_start(known));
        for (int j = 0; j < known; ++j) {
            const double* own = corrections[j] = corrections_[j].data();
            matrix_.multiply({corrections_[j].data(), image}, sums, row_start(j) + j);
            for (int i = 0; i < j; ++i) {
                const double* other = corrections[i];
                sum_over("guess.dot", size, sums, row_start(j) + i,
                         [=] FLUMEN_DEVICE(std::int64_t n) { return other[n] * image[n]; });
            }
            sum_over("guess.residual", size, sums, row_start(j) + j + 1,
                     [=] FLUMEN_DEVICE(std::int64_t n) { return own[n] * b[n] - image[n] * x[n]; });
        }
        weights = best_weights(sums_.finish(matrix_.layout().ranks()), known);
    }
    for (int j = 0; j < most; ++j) corrections[j] = corrections_[smaller(j, larger(known - 1, 0))].data();
    exec::for_each("guess.add", size, [=] FLUMEN_DEVICE(std::int64_t n) {
        double sum = 0;
        FLUMEN_UNROLL
        for (int j = 0; j < most; ++j) sum += weights[j] * corrections[j][n];
        image[n] = x[n];
        x[n] += sum;
    });
}

void Corrections::keep(const double* x) {
    if (corrections_.empty()) return;
    std::ranges::rotate(corrections_, corrections_.end() - 1);
    known_ = std::min(known_ + 1, static_cast<int>(corrections_.size()));
    double* newest = corrections_.front().data();
    const double* guess = image_.data();
    exec::for_each("guess.keep", matrix_.layout().size(),
                   [=] FLUMEN_DEVICE(std::int64_t n) { newest[n] = x[n] - guess[n]; });
}

}  // namespace flumen::linalg
