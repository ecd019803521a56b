#include <gtest/gtest.h>

#include <cmath>

#include "exec/formula_set.hpp"
#include "exec/select.hpp"

namespace flumen::exec {
namespace {

TEST(Algorithms, ScanSelectGroupAndReduce) {
    Array<int> values;
    values.upload({3, 0, 2, 0, 3});
    Array<int> order;
    std::vector<int> starts;
    group_by_key(values, 5, order, starts);
    EXPECT_EQ(order.download(), (std::vector{1, 3, 2, 0, 4}));
    EXPECT_EQ(starts, (std::vector{0, 2, 2, 3, 5, 5}));
    EXPECT_EQ(exclusive_scan(values), 8);
    EXPECT_EQ(values.download(), (std::vector{0, 3, 3, 5, 5}));

    values.upload({0, 1, 1, 0, 1});
    select_marked(values, order);
    EXPECT_EQ(order.download(), (std::vector{1, 2, 4}));

    Array<double> numbers;
    numbers.upload({1, infinity, 2});
    EXPECT_EQ(largest(numbers), infinity);
}

/// Each team writes a list backwards into its scratch memory, and adds the places to it.
std::vector<double> reversed_sums(int tiles, int length) {
    Array<double> results;
    results.assign_bytes(static_cast<std::size_t>(tiles), 0);
    double* result = results.data();
    for_each_tile("test.reverse", tiles, {.scratch_doubles = length}, [=] FLUMEN_DEVICE(const Team& team) {
        team.for_each(length, [&](int i) { team.scratch[length - 1 - i] = team.tile + i; });
        team.barrier();
        double most = 0;
        team.for_each(length, [&](int i) { most = larger(most, team.scratch[i] + i); });
        team.merge_max(result + team.tile, most);
    });
    return results.download();
}

TEST(Tiles, ScratchWorksInSharedMemoryAndInThePool) {
    for (const int length : {300, 20000}) {
        const auto results = reversed_sums(1500, length);
        for (int tile = 0; tile < 1500; ++tile) ASSERT_EQ(results[tile], tile + length - 1);
    }
}

/// A formula, a reciprocal and a root for each argument.
std::vector<double> in_kernel(const FormulaSet& formulas, const std::vector<double>& arguments) {
    Array<double> input;
    input.upload(arguments);
    Array<double> output(3 * arguments.size());
    const double* x = input.data();
    double* y = output.data();
    const FormulaView formula = formulas.view();
    for_each("test.arithmetic", input.count(), [=] FLUMEN_DEVICE(std::int64_t i) {
        y[3 * i] = formula(0, x + i);
        y[3 * i + 1] = reciprocal(x[i]);
        y[3 * i + 2] = root_of_ratio(x[i], 3);
    });
    return output.download();
}

TEST(Kernels, ArithmeticMatchesTheHosts) {
    FormulaSet formulas;
    formulas.add(config::Formula("x > 1 ? log(x) : exp(x)", {"x"}, {}));
    std::vector<double> arguments(2000);
    for (std::size_t n = 0; n < arguments.size(); ++n) arguments[n] = 1e-100 * std::pow(1.26, n);
    const auto results = in_kernel(formulas, arguments);
    for (std::size_t n = 0; n < arguments.size(); ++n) {
        const double x = arguments[n];
        ASSERT_DOUBLE_EQ(results[3 * n], x > 1 ? std::log(x) : std::exp(x));
        ASSERT_DOUBLE_EQ(results[3 * n + 1], 1 / x);
        ASSERT_DOUBLE_EQ(results[3 * n + 2], std::sqrt(x / 3));
    }
}

TEST(Arrays, RefuseMoreThanTheBudget) { EXPECT_THROW(Array<std::byte>(memory_budget() + 1), OutOfMemory); }

}  // namespace
}  // namespace flumen::exec
