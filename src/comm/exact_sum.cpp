#include "comm/exact_sum.hpp"

#include <cmath>
#include <limits>
#include <span>

namespace flumen::comm {
namespace {

constexpr int digits = ExactSumView::digits;
constexpr std::size_t words = ExactSumView::words;

/// Leaves every digit but the highest in [0, 2^32).
void carry(std::span<std::int64_t> number) {
    for (int i = 0; i + 1 < digits; ++i) {
        number[i + 1] += number[i] >> 32;
        number[i] &= 0xFFFFFFFF;
    }
}

double to_double(std::span<std::int64_t> number) {
    if (number[digits] != 0) return std::numeric_limits<double>::quiet_NaN();
    carry(number);
    const bool negative = number[digits - 1] < 0;
    if (negative) {
        for (auto& digit : number) digit = -digit;
        carry(number);
    }
    long double total = 0;
    for (int i = 0; i < digits; ++i) total += std::ldexp(static_cast<long double>(number[i]), 32 * i - 1074);
    return static_cast<double>(negative ? -total : total);
}

}  // namespace

ExactSumView ExactSums::start(int count) {
    count_ = count;
    words_.assign_bytes(words * ExactSumView::copies * count, 0);
    return {words_.data(), count};
}

std::vector<double> ExactSums::finish(const Communicator& ranks) const {
    auto all = words_.download();
    const auto first_copy = std::span(all).first(words * count_);
    for (std::size_t start = first_copy.size(); start < all.size(); start += first_copy.size())
        for (std::size_t i = 0; i < first_copy.size(); ++i) first_copy[i] += all[start + i];
    for (int sum = 0; sum < count_; ++sum) carry(first_copy.subspan(sum * words, words));
    ranks.sum_each(first_copy);
    std::vector<double> totals(static_cast<std::size_t>(count_));
    for (int sum = 0; sum < count_; ++sum) totals[sum] = to_double(first_copy.subspan(sum * words, words));
    return totals;
}

}  // namespace flumen::comm
