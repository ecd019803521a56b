#include "config/formula.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <numbers>

#include "config/error.hpp"

namespace flumen::config {
namespace {

double value_of(const std::string& text, double x = 0, double y = 0) {
    return Formula(text, {"x", "y"}, {{"two", 2}})(std::array{x, y}.data());
}

TEST(Formula, FollowsTheRulesOfArithmetic) {
    EXPECT_EQ(value_of("1 + two * 3"), 7);
    EXPECT_EQ(value_of("5/2"), 2.5);
    EXPECT_EQ(value_of("-x^2", 3), -9);
    EXPECT_EQ(value_of("x^3^2", 2), 512);
    EXPECT_EQ(value_of("x - y - 1", 5, 3), 1);
    EXPECT_EQ(value_of("+x / y / 2", 12, 3), 2);
    EXPECT_EQ(value_of("2^-x", 2), 0.25);
    EXPECT_EQ(value_of("pi"), std::numbers::pi);
}

TEST(Formula, ChoosesAndCompares) {
    const std::string steps = "x < 1 ? 10 : x <= 2 && y != 0 ? 20 : (x >= 5 || y == 7) * 30";
    EXPECT_EQ(value_of(steps, 0, 0), 10);
    EXPECT_EQ(value_of(steps, 2, 1), 20);
    EXPECT_EQ(value_of(steps, 2, 0), 0);
    EXPECT_EQ(value_of(steps, 3, 7), 30);
    EXPECT_EQ(value_of("x > 0 ? sqrt(x) : 4", -1), 4);
    EXPECT_EQ(value_of("min(3, x, y) + max(x, 1, y, 0)", 2, 5), 7);
}

TEST(Formula, HasTheLibrarysFunctions) {
    const double x = 0.3;
    const std::map<std::string, double> expected{{"sin(x)", std::sin(x)},
                                                 {"cos(x)", std::cos(x)},
                                                 {"tan(x)", std::tan(x)},
                                                 {"asin(x)", std::asin(x)},
                                                 {"acos(x)", std::acos(x)},
                                                 {"atan(x)", std::atan(x)},
                                                 {"sinh(x)", std::sinh(x)},
                                                 {"cosh(x)", std::cosh(x)},
                                                 {"tanh(x)", std::tanh(x)},
                                                 {"exp(x)", std::exp(x)},
                                                 {"log(x)", std::log(x)},
                                                 {"ln(x)", std::log(x)},
                                                 {"log10(x)", std::log10(x)},
                                                 {"sqrt(x)", std::sqrt(x)},
                                                 {"abs(-x)", x},
                                                 {"sign(-x)", -1},
                                                 {"floor(-x)", -1},
                                                 {"ceil(x)", 1},
                                                 {"erf(x)", std::erf(x)},
                                                 {"atan2(x, -1)", std::atan2(x, -1)},
                                                 {"mod(-x, 1)", 0.7},
                                                 {"pow(x, 3)", 0.027}};
    for (const auto& [text, value] : expected) EXPECT_DOUBLE_EQ(value_of(text, x), value) << text;
}

TEST(Formula, NoiseIsUniformAndUncorrelated) {
    const Formula noise("noise(x, 0.5, 0)", {"x"}, {});
    constexpr int count = 100000;
    double mean = 0;
    double square = 0;
    double lagged = 0;
    double before = 0;
    for (int n = 0; n < count; ++n) {
        const double x = 1e-3 * n;
        const double value = noise(&x);
        mean += value / count;
        square += value * value / count;
        lagged += value * std::exchange(before, value) / count;
    }
    EXPECT_NEAR(mean, 0, 0.01);
    EXPECT_NEAR(square, 1.0 / 3, 0.01);
    EXPECT_NEAR(lagged, 0, 0.01);
}

TEST(Formula, RefusesWhatItCannotRun) {
    std::string deep = "x";
    for (int n = 0; n < formula_stack_depth; ++n) deep.insert(0, "x + (").append(")");
    for (const std::string text : {"", "x +", "z", "sin(x, y)", "1,5", "x = 2", "\"text\"", deep.c_str()})
        EXPECT_THROW(value_of(text), InputError) << text;
    EXPECT_THROW(Formula("x", {"x"}, {{"x", 1}}), InputError);
}

}  // namespace
}  // namespace flumen::config
