#pragma once

#include <vector>

namespace flumen::gk {

/// Cholesky's factor of a small semidefinite matrix, with pivoting. What it cannot tell from zero, it leaves out.
class SemidefiniteFactor {
public:
    SemidefiniteFactor() = default;
    explicit SemidefiniteFactor(const std::vector<std::vector<double>>& matrix);
    std::vector<double> solve(const std::vector<double>& right_side) const;

private:
    std::vector<int> pivots_;
    std::vector<std::vector<double>> columns_;
};

}  // namespace flumen::gk
