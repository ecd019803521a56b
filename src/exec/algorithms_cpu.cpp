#include <algorithm>
#include <memory>
#include <numeric>
#include <span>
#include <utility>

#include "exec/algorithms.hpp"
#include "exec/for_each.hpp"

namespace flumen::exec {

void exclusive_scan(Array<int>& counts, std::span<int> ends) {
    const std::size_t length = counts.size() / ends.size();
    int total = 0;
    for (std::size_t list = 0; list < ends.size(); ++list) {
        for (int& count : std::span(counts.data() + list * length, length)) total += std::exchange(count, total);
        ends[list] = total;
    }
}

void group_by_key(const Array<int>& keys, int limit, Array<int>& order, std::vector<int>& starts) {
    starts.assign(static_cast<std::size_t>(limit) + 1, 0);
    for (const int key : std::span(keys.data(), keys.size())) ++starts[key + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    order.resize(keys.size());
    std::vector<int> next = starts;
    for (int i = 0; i < keys.count(); ++i) order.data()[next[keys.data()[i]]++] = i;
}

double largest(const Array<double>& values) {
    return values.size() == 0 ? 0 : *std::max_element(values.data(), values.data() + values.size());
}

double* detail::scratch_pool(std::size_t doubles) {
    constexpr std::size_t line = 64;
    thread_local std::vector<double> pool;
    if (pool.size() < doubles + line) pool.resize(doubles + line);
    void* start = pool.data();
    std::size_t space = pool.size() * sizeof(double);
    return static_cast<double*>(std::align(line, doubles * sizeof(double), start, space));
}

}  // namespace flumen::exec
