#include "solvers/gk/mesh/semidefinite_factor.hpp"

#include <algorithm>
#include <cmath>

namespace flumen::gk {

SemidefiniteFactor::SemidefiniteFactor(const std::vector<std::vector<double>>& matrix) {
    const int size = static_cast<int>(matrix.size());
    std::vector<double> left(size);
    for (int n = 0; n < size; ++n) left[n] = matrix[n][n];
    for (const double least = 1e-9 * std::ranges::max(left); std::ranges::max(left) > std::max(least, 0.0);) {
        const int pivot = static_cast<int>(std::ranges::max_element(left) - left.begin());
        std::vector<double> column = matrix[pivot];
        for (const auto& before : columns_)
            for (int n = 0; n < size; ++n) column[n] -= before[pivot] * before[n];
        const double root = std::sqrt(left[pivot]);
        for (int n = 0; n < size; ++n) {
            column[n] /= root;
            left[n] -= column[n] * column[n];
        }
        left[pivot] = 0;
        pivots_.push_back(pivot);
        columns_.push_back(std::move(column));
    }
}

std::vector<double> SemidefiniteFactor::solve(const std::vector<double>& right_side) const {
    const int rank = static_cast<int>(pivots_.size());
    std::vector<double> half(rank);
    for (int k = 0; k < rank; ++k) {
        double rest = right_side[pivots_[k]];
        for (int j = 0; j < k; ++j) rest -= columns_[j][pivots_[k]] * half[j];
        half[k] = rest / columns_[k][pivots_[k]];
    }
    std::vector<double> solution(right_side.size());
    for (int k = rank - 1; k >= 0; --k) {
        for (int j = k + 1; j < rank; ++j) half[k] -= columns_[k][pivots_[j]] * solution[pivots_[j]];
        solution[pivots_[k]] = half[k] / columns_[k][pivots_[k]];
    }
    return solution;
}

}  // namespace flumen::gk
