#include <gtest/gtest.h>

#include <vector>

#include "numerics/bisection.hpp"
#include "numerics/interpolation.hpp"
#include "numerics/quadrature.hpp"

namespace flumen::numerics {
namespace {

TEST(Bracket, FollowsTheLinesBetweenNodesAndBeyondThem) {
    const std::vector<double> nodes{0, 1, 3};
    const std::vector<double> values{5, 7, 6};
    EXPECT_EQ(bracket(nodes, 1).of(values), 7);
    EXPECT_EQ(bracket(nodes, 2).of(values), 6.5);
    EXPECT_EQ(bracket(nodes, -1).of(values), 3);
    EXPECT_EQ(bracket(nodes, -1).clamped().of(values), 5);
    EXPECT_EQ(bracket(nodes, 9).clamped().of(values), 6);
}

TEST(Bracket, TakesARepeatedNodeAsAJump) {
    const std::vector<double> nodes{0, 0, 2, 2};
    const std::vector<double> values{1, 2, 4, 8};
    EXPECT_EQ(bracket(nodes, -1).of(values), 1);
    EXPECT_EQ(bracket(nodes, 1).of(values), 3);
    EXPECT_EQ(bracket(nodes, 2).of(values), 8);
}

TEST(Integral, IsExactForAQuintic) {
    EXPECT_NEAR(integral(1, 3, 2, [](double x) { return 6 * std::pow(x, 5); }), 728, 1e-12);
}

TEST(Bisect, EndsJustShortOfTheLimit) {
    const double root = bisect(1, 1, 40, [](double x) { return x * x < 3; });
    EXPECT_LT(root * root, 3);
    EXPECT_NEAR(root * root, 3, 4e-12);
}

}  // namespace
}  // namespace flumen::numerics
