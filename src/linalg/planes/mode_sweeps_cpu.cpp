// The sweeps of a solve on a CPU. A thread takes a whole front, and fetches the next one's factors meanwhile.
#include "exec/for_each.hpp"
#include "exec/lanes.hpp"
#include "linalg/planes/mode_cholesky.hpp"

namespace flumen::linalg {
namespace {

/// Complex values are pairs of lanes, in groups of `count` lanes. The last group overlaps the one before, if need be.
template <int count>
struct Sweep {
    using L = exec::Lanes<count>;
    using Doubles = L::Doubles;

    const FrontRow* rows;  // of this front
    const float* factor;
    double* vector;
    double* given;  // the front's own copy of what its factors multiply
    std::ptrdiff_t width;

    double* unknown(int row) const { return vector + rows[row].unknown * width; }
    std::ptrdiff_t start(std::ptrdiff_t lane) const { return smaller(lane, width - count); }

    Doubles from_children(int row, std::ptrdiff_t lane, const double* partial) const {
        Doubles sum{};
        for (const int child : rows[row].children.items)
            if (child >= 0) sum += L::load(partial + child * width + lane);
        return sum;
    }

    /// A row of the factors, or the conjugate of a column, times `given`. It does `groups` from `lane` on.
    template <bool is_column, int groups, class Store>
    void multiply(int index, std::ptrdiff_t lane, const Store& store) const {
        const int pivots = rows->pivots;
        const std::ptrdiff_t ahead = larger(pivots * rows->size, 16) * width;
        const std::ptrdiff_t last = start(lane + (groups - 1) * count) - lane;
        const float* value =
            factor + (rows[index].factor_start - rows->factor_start + (is_column ? index : 0)) * width + lane;
        const double* other = given + (is_column ? index : 0) * width + lane;
        Doubles straight[groups] = {};
        Doubles crossed[groups] = {};
        const int end = is_column ? rows->size : smaller(index + 1, pivots);
        for (int j = is_column ? index : 0; j < end; ++j) {
            __builtin_prefetch(value + ahead, 0, 2);
            FLUMEN_UNROLL
            for (int n = 0; n < groups; ++n) {
                const std::ptrdiff_t at = n + 1 < groups ? n * count : last;
                const Doubles own = L::load(value + at);
                straight[n] += own * L::load(other + at);
                crossed[n] += L::shuffle(own, own, [](int m) { return m ^ 1; }) * L::load(other + at);
            }
            value += is_column ? smaller(j + 1, pivots) * width : width;
            other += width;
        }
        const Doubles signs = L::shuffle(Doubles{} - 1, Doubles{} + 1, [](int m) { return m % 2 * count; });
        FLUMEN_UNROLL
        for (int n = 0; n < groups; ++n) {
            // The terms of the factors' real parts, and then those of their imaginary parts.
            const Doubles real = L::shuffle(straight[n], crossed[n], [](int m) { return m % 2 == 0 ? m : count + m; });
            const Doubles imaginary =
                L::shuffle(straight[n], crossed[n], [](int m) { return m % 2 == 0 ? m + 1 : count + m - 1; });
            store(start(lane + n * count), is_column ? real - signs * imaginary : real + signs * imaginary);
        }
    }

    template <bool is_column, class Store>
    void multiply(int index, const Store& store) const {
        std::ptrdiff_t lane = 0;
        for (; width - lane > 3 * count; lane += 4 * count) multiply<is_column, 4>(index, lane, store);
        if (width - lane > 2 * count)
            multiply<is_column, 3>(index, lane, store);
        else if (width - lane > count)
            multiply<is_column, 2>(index, lane, store);
        else if (width > lane)
            multiply<is_column, 1>(index, lane, store);
    }

    void up(double* partial, int first_row) const {
        for (int row = 0; row < rows->pivots; ++row)
            for (std::ptrdiff_t lane = 0; lane < width; lane += count)
                L::store(given + row * width + start(lane),
                         L::load(unknown(row) + start(lane)) + from_children(row, start(lane), partial));
        for (int row = 0; row < rows->size; ++row) {
            const bool is_pivot = row < rows->pivots;
            double* result = is_pivot ? unknown(row) : partial + (first_row + row) * width;
            multiply<false>(row, [&](std::ptrdiff_t lane, Doubles sum) {
                L::store(result + lane, is_pivot ? sum : sum + from_children(row, lane, partial));
            });
        }
    }

    void down() const {
        for (int row = 0; row < rows->size; ++row)
            for (std::ptrdiff_t lane = 0; lane < width; lane += count)
                L::store(given + row * width + start(lane), L::load(unknown(row) + start(lane)));
        for (int row = 0; row < rows->pivots; ++row)
            multiply<true>(row, [&](std::ptrdiff_t lane, Doubles sum) { L::store(unknown(row) + lane, sum); });
    }
};

}  // namespace

void ModeCholesky::sweep(int depth, Way way, Complex* vector) {
    const Dissection::Level level = levels_[depth];
    const int width = 2 * modes_;
    const FrontRow* rows = rows_.data();
    const int* fronts = fronts_.data() + level.first_front;
    const auto* factors = reinterpret_cast<const float*>(factors_.data());
    auto* partial = reinterpret_cast<double*>(partial_.data());
    auto* values = reinterpret_cast<double*>(vector);
    exec::for_each_tile(way == Way::up ? "cholesky.forward" : "cholesky.backward", level.fronts,
                        {width * level.largest_size}, [=](const exec::Team& team) {
                            const FrontRow* own = rows + fronts[team.tile];
                            const float* factor = factors + own->factor_start * width;
                            const auto run = [&](const auto& sweep) {
                                way == Way::up ? sweep.up(partial, fronts[team.tile]) : sweep.down();
                            };
                            if (width >= exec::most_lanes)
                                run(Sweep<exec::most_lanes>{own, factor, values, team.scratch, width});
                            else
                                run(Sweep<2>{own, factor, values, team.scratch, width});
                        });
}

}  // namespace flumen::linalg
