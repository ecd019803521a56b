#include "linalg/tridiagonal/tridiagonal.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "ranks.hpp"

namespace flumen::linalg {
namespace {

TEST(Tridiagonal, BothPathsRecoverAKnownSolution) {
    const comm::Communicator ranks = all_ranks();
    for (const int systems : {1, 5, 333}) {
        constexpr int count = 23;
        std::vector<TridiagonalRow> rows(count);
        for (int row = 0; row < count; ++row)
            rows[row] = {row > 0 ? 1 + 0.1 * row : 0, -5.0 - row % 3, row + 1 < count ? 0.7 : 0};
        std::vector<double> shifts(systems);
        for (int system = 0; system < systems; ++system) shifts[system] = -0.3 * system;
        const auto known = [](int row, int system) {
            return Complex{std::sin(row + 2.0 * system), std::cos(3.0 * row - system)};
        };

        const comm::Shares shares{count, ranks.size()};
        const int first = shares.first(ranks.rank());
        std::vector<Complex> sides;
        for (int row = first; row < shares.first(ranks.rank() + 1); ++row)
            for (int n = 0; n < systems; ++n)
                sides.push_back(rows[row].lower * known(row - 1, n) + (rows[row].diagonal + shifts[n]) * known(row, n) +
                                rows[row].upper * known(row + 1, n));
        for (const auto path : {Tridiagonal::Path::transpose, Tridiagonal::Path::pipeline}) {
            exec::Array<Complex> values;
            values.upload(sides);
            Tridiagonal(ranks, rows, shifts, path).solve(values.data());
            const auto solution = values.download();
            for (int n = 0; n < values.count(); ++n) {
                const Complex error = solution[n] - known(first + n / systems, n % systems);
                EXPECT_LT(dot(error, error), 1e-28);
            }
        }
    }
}

}  // namespace
}  // namespace flumen::linalg
