#include "linalg/fft/line_plan.hpp"

#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

namespace flumen::linalg {
namespace {

/// What is left of `length` without its prime factors up to `limit`.
int rough_part(int length, int limit) {
    for (int factor = 2; factor <= limit; ++factor)
        while (length % factor == 0) length /= factor;
    return length;
}

/// As few as can be, then as even as can be, the largest first.
std::vector<int> radices_of(int length) {
    if (length == 1) return {};
    const auto cost = [](const std::vector<int>& all) {
        return std::accumulate(all.begin(), all.end(), 100 * all.size());
    };
    std::vector<int> best;
    for (const int radix : {9, 8, 6, 5, 4, 3, 2}) {
        if (length % radix != 0) continue;
        auto all = radices_of(length / radix);
        all.insert(all.begin(), radix);
        if (best.empty() || cost(all) < cost(best)) best = all;
    }
    for (int prime = 7; best.empty(); ++prime) {
        if (length % prime != 0) continue;
        best = radices_of(length / prime);
        best.push_back(prime);
    }
    return best;
}

}  // namespace

bool LinePlan::can_transform(int length) { return length <= longest && rough_part(length, largest_prime) == 1; }

int LinePlan::fast_length(int least) {
    const int multiple = least > 16 ? 8 : 2;
    int length = (least + multiple - 1) / multiple * multiple;
    while (rough_part(length, 5) != 1) length += multiple;
    return length;
}

LinePlan::LinePlan(int length) {
    // After a first pass of eight, with a gap after each eight places, no pass has a bank conflict.
    const bool has_gaps = exec::on_gpu && length % 8 == 0;
    auto radices = radices_of(has_gaps ? length / 8 : length);
    if (has_gaps) radices.insert(radices.begin(), 8);
    view_.length = length;
    view_.gap_shift = has_gaps ? 3 : 31;
    view_.pitch = view_.place(length) | 1;
    int part = 1;
    for (const int radix : radices) {
        view_.passes[view_.pass_count++] = {radix, Divisor(part), Divisor(length / radix), view_.place(part),
                                            length / (part * radix)};
        part *= radix;
    }

    std::vector<int> slots(length);
    std::vector<Complex> roots(length);
    for (int k = 0; k < length; ++k) {
        int position = 0;
        for (int pass = view_.pass_count - 1, rest = k; pass >= 0; rest /= radices[pass--])
            position += rest % radices[pass] * view_.passes[pass].part.value;
        slots[k] = view_.place(position);
        const long double angle = 2 * std::numbers::pi_v<long double> * k / length;
        roots[k] = {static_cast<double>(std::cos(angle)), static_cast<double>(std::sin(angle))};
    }
    slots_.upload(slots);
    roots_.upload(roots);
    view_.slots = slots_.data();
    view_.roots = roots_.data();
}

}  // namespace flumen::linalg
