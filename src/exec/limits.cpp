#include "exec/limits.hpp"

#include "exec/array.hpp"
#include "exec/for_each_in_box.hpp"

namespace flumen::exec {
namespace {

constexpr int row = 4096;

template <class Work>
double least_seconds(const Work& work) {
    Timestamp start;
    Timestamp end;
    double least = infinity;
    for (int pass = 0; pass < 10; ++pass) {
        start.record();
        work();
        end.record();
        least = smaller(least, end.seconds_since(start));
    }
    return least;
}

void add_in_place(int rows, double* sums, const double* terms) {
    for_each_in_box("limits.bandwidth", 1, rows, row, [=] FLUMEN_DEVICE(int, int j, int i) {
        const std::int64_t n = std::int64_t{j} * row + i;
        sums[n] += terms[n];
    });
}

constexpr int chains = 16;  // independent, to hide the latency
constexpr int links = 32;

void multiply_and_add(int rows, double* values, double factor) {
    for_each_in_box("limits.flops", 1, rows, row, [=] FLUMEN_DEVICE(int, int j, int i) {
        double& value = values[std::int64_t{j} * row + i];
        Vec<double, chains> sums;
        FLUMEN_UNROLL
        for (int chain = 0; chain < chains; ++chain) sums[chain] = value + chain;
        FLUMEN_UNROLL
        for (int link = 0; link < links; ++link) {
            FLUMEN_UNROLL
            for (int chain = 0; chain < chains; ++chain) sums[chain] = sums[chain] * factor + factor;
        }
        double total = 0;
        FLUMEN_UNROLL
        for (int chain = 0; chain < chains; ++chain) total += sums[chain];
        value = total;
    });
}

}  // namespace

double measure_bandwidth() {
    const std::size_t bytes = smaller<std::size_t>(std::size_t{1} << 29, memory_budget() / 4) / device_sharers();
    const int rows = static_cast<int>(bytes / sizeof(double) / row) + 1;
    Array<double> sums;
    Array<double> terms;
    for (auto* array : {&sums, &terms}) array->assign_bytes(std::size_t{row} * rows, 0);
    return 3.0 * sizeof(double) * row * rows / least_seconds([&] { add_in_place(rows, sums.data(), terms.data()); });
}

double measure_flop_rate() {
    constexpr int rows = on_gpu ? 8192 : 256;
    Array<double> values;
    values.assign_bytes(std::size_t{row} * rows, 0);
    return 2.0 * chains * (links + 1) * row * rows / least_seconds([&] { multiply_and_add(rows, values.data(), 0.5); });
}

}  // namespace flumen::exec
