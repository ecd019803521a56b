// Scan, sort and reductions over arrays on the device.
#pragma once

#include <span>

#include "exec/array.hpp"

namespace flumen::exec {

/// Replaces each count with the sum of those before it. `counts` is made of as many lists of equal length as
/// `ends` has places; each place gets the sum up to the end of its list.
void exclusive_scan(Array<int>& counts, std::span<int> ends);

/// For one list. Returns the total.
inline int exclusive_scan(Array<int>& counts) {
    int total = 0;
    exclusive_scan(counts, {&total, 1});
    return total;
}

/// The indices of `keys` in the order of their values, which lie in [0, limit). Equal keys keep their order.
/// `starts` gets the position at which each value begins, and then the total.
void group_by_key(const Array<int>& keys, int limit, Array<int>& order, std::vector<int>& starts);

/// Zero for an empty array. No value may be negative or NaN.
double largest(const Array<double>& values);

}  // namespace flumen::exec
