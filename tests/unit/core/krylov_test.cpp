#include "linalg/krylov/krylov.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "ranks.hpp"

namespace flumen::linalg {
namespace {

constexpr int size = 3000;

/// On each rank, a chain of -u'' + wind u' + (1 + rank) u / 10. It works on the host, so that it needs no kernel.
Operator chain(double wind) {
    return [=](const double* vector, double* result) {
        std::vector<double> u(size + 2, 0.0);
        std::vector<double> image(size);
        exec::download(&u[1], vector, size * sizeof(double));
        for (int i = 0; i < size; ++i)
            image[i] = (2.1 + 0.1 * all_ranks().rank()) * u[i + 1] - (1 + wind) * u[i] - (1 - wind) * u[i + 2];
        exec::upload(result, image.data(), size * sizeof(double));
    };
}

struct KrylovTest : testing::TestWithParam<std::string> {
    Convergence solve(const Tolerance& tolerance, double scale = 1) {
        const Operator matrix = chain(GetParam() == "cg" ? 0 : 0.2);
        const Operator jacobi = [&](const double* r, double* z) { krylov.combine(0.5, r, 0, r, z); };
        for (int i = 0; i < size; ++i) exact[i] = scale * std::sin(0.01 * i * i + all_ranks().rank());
        exec::Array<double> b(size);
        x.upload(exact);
        matrix(x.data(), b.data());
        x.assign_bytes(size, 0);
        if (GetParam() == "cg") return krylov.cg(matrix, jacobi, b.data(), x.data(), tolerance);
        if (GetParam() == "gmres") return krylov.gmres(matrix, jacobi, b.data(), x.data(), tolerance, 12);
        return krylov.bicgstab(matrix, jacobi, b.data(), x.data(), tolerance);
    }

    Krylov krylov{all_ranks(), size};
    std::vector<double> exact = std::vector<double>(size);
    exec::Array<double> x;
};

TEST_P(KrylovTest, FindsAKnownSolution) {
    const Convergence outcome = solve({.relative = 1e-12});
    EXPECT_TRUE(outcome.reached);
    EXPECT_LT(outcome.iterations, 180);
    const auto found = x.download();
    for (int i = 0; i < size; ++i) ASSERT_NEAR(found[i], exact[i], 1e-8);
}

TEST_P(KrylovTest, TakesNoIterationForAZeroRightSide) { EXPECT_EQ(solve({}, 0).require("zero").iterations, 0); }

TEST_P(KrylovTest, NamesASolveThatFails) {
    EXPECT_THROW(solve({.most_iterations = 3}).require("a chain"), RunError);
    EXPECT_FALSE(solve({}, std::nan("")).reached);
}

INSTANTIATE_TEST_SUITE_P(Methods, KrylovTest, testing::Values("cg", "bicgstab", "gmres"));

}  // namespace
}  // namespace flumen::linalg
