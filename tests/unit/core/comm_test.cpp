#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "comm/exact_sum.hpp"
#include "comm/requests.hpp"
#include "ranks.hpp"

namespace flumen::comm {
namespace {

/// The ranks deal the terms among them.
double exact_sum(const std::vector<double>& terms) {
    const auto ranks = all_ranks();
    exec::Array<double> array;
    array.upload(terms);
    ExactSums sums;
    const ExactSumView view = sums.start(1);
    const double* term = array.data();
    const int rank = ranks.rank();
    const int size = ranks.size();
    exec::for_each("test.sum", array.count(), [=] FLUMEN_DEVICE(int i) {
        if (i % size == rank) view.add(0, term[i], i);
    });
    return sums.finish(ranks)[0];
}

TEST(ExactSums, LoseNothingToCancellation) {
    std::mt19937 random(1);
    std::vector<double> terms{-0.1};
    for (int n = 0; n < 5000; ++n) {
        const double term =
            std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random), static_cast<int>(random() % 2090) - 1070);
        terms.insert(terms.end(), {term, -term});
    }
    std::shuffle(terms.begin(), terms.end(), random);
    EXPECT_EQ(exact_sum(terms), -0.1);
    EXPECT_EQ(exact_sum({5e-324, 1e308, 5e-324, -1e308}), 1e-323);
    EXPECT_TRUE(std::isnan(exact_sum({1, exec::infinity})));
}

/// Asks every rank for 100 times its number plus the request, and returns the answers.
std::vector<double> ask_around(int count) {
    const auto ranks = all_ranks();
    const int rank = ranks.rank();
    const int size = ranks.size();
    Requests<int> requests(ranks);
    const auto draft = requests.draft(count);
    exec::for_each("test.ask", count, [=] FLUMEN_DEVICE(int i) { draft.set(i, i, i % size); });
    requests.send();

    const auto served = requests.served();
    double* answers = requests.answers(1);
    exec::for_each("test.answer", served.count,
                   [=] FLUMEN_DEVICE(int i) { answers[i] = 100 * rank + served.items[i]; });
    requests.start();
    const double* inbox = requests.finish();

    exec::Array<double> results(static_cast<std::size_t>(count));
    double* result = results.data();
    const auto local = requests.local();
    const auto awaited = requests.awaited();
    exec::for_each("test.own", local.count,
                   [=] FLUMEN_DEVICE(int i) { result[local.items[i]] = 100 * rank + local.items[i]; });
    exec::for_each("test.take", awaited.count, [=] FLUMEN_DEVICE(int i) { result[awaited.items[i]] = inbox[i]; });
    return results.download();
}

TEST(Requests, EachIsAnsweredByItsSupplier) {
    const int count = 5 * all_ranks().rank() + 3;
    const auto answers = ask_around(count);
    for (int i = 0; i < count; ++i) EXPECT_EQ(answers[i], 100 * (i % all_ranks().size()) + i);
}

TEST(Communicator, AnErrorOnOneRankReachesAll) {
    const auto ranks = all_ranks();
    try {
        ranks.together([&] {
            if (ranks.rank() == ranks.size() - 1) throw InputError("the last");
        });
        FAIL();
    } catch (const Error& error) {
        EXPECT_STREQ(error.what(), "the last");
        EXPECT_EQ(error.status(), bad_input);
    }
}

}  // namespace
}  // namespace flumen::comm
