#include <gtest/gtest.h>

#include "solvers/les/subgrid/quintic.hpp"
#include "solvers/les/turbines/indicator.hpp"
#include "solvers/les/walls/stability.hpp"

namespace flumen::les {
namespace {

/// The product of (x - root) over the roots, times x² + 1 if there are only three.
Quintic with_roots(const std::vector<double>& roots) {
    Quintic p{1, 0, roots.size() == 3 ? 1.0 : 0.0};
    for (const double root : roots)
        for (int power = 5; power >= 0; --power) p[power] = (power > 0 ? p[power - 1] : 0) - root * p[power];
    return p;
}

TEST(Quintic, TheLargestPositiveRootIsFoundWhereNewtonMissesIt) {
    EXPECT_NEAR(largest_positive_root(with_roots({-3, 0.5, 7, 40, 40.01}), 1e3, 1), 40.01, 1e-8);
    EXPECT_NEAR(root_by_newton(with_roots({-3, 0.5, 7, 40, 40.01})), 7, 1e-3);
    EXPECT_NEAR(largest_positive_root(with_roots({-2, -1, 0.03}), 1e3, 1), 0.03, 1e-14);
    EXPECT_EQ(largest_positive_root(with_roots({-2, -1, -0.03}), 1e3, 1), 1);
    EXPECT_EQ(largest_positive_root({}, 1e3, 1), 1);
}

TEST(Stability, ShearIsOneLessTheSlopeOfItsIntegral) {
    for (const double zeta : {-100.0, -10.0, -1.0, -0.01, 0.01, 1.0, 30.0}) {
        const double slope = (stability::momentum_psi(zeta * 1.00001) - stability::momentum_psi(zeta * 0.99999)) / 2e-5;
        EXPECT_NEAR(stability::momentum_phi(zeta), 1 - slope, 1e-8) << zeta;
    }
    EXPECT_NEAR(stability::momentum_psi(-1e-30), 0, 1e-12);
    EXPECT_EQ(stability::heat_psi(0), 0);
}

TEST(Indicator, MatchesItsClosedForms) {
    for (const double width : {0.02, 0.5, 4.0}) {
        const RadialProfile profile(1, width);
        EXPECT_NEAR(profile.factors[0].thrust * std::numbers::pi, 1 - std::exp(-6 / (width * width)), 1e-5);
        // M = 1 - exp(-x) (I0(x) + I1(x)), with x = 6 R²/δ²; for large x that is 1 - √(2/πx).
        const double x = 6 / (width * width);
        const double spill = x > 500 ? std::sqrt(2 / (std::numbers::pi * x))
                                     : std::exp(-x) * (std::cyl_bessel_i(0, x) + std::cyl_bessel_i(1, x));
        EXPECT_NEAR(profile.concentration, 1 - spill, 1e-5) << width;
    }
    const RadialProfile sharp(1, 0.02);
    EXPECT_NEAR(sharp.factors[500].swirl * std::numbers::pi * 500 * sharp.spacing, 1, 1e-3);
}

}  // namespace
}  // namespace flumen::les
