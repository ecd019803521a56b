#include "solvers/les/kernels/sweep_cpu.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "linalg/fft/line_fft.hpp"

namespace flumen::les {
namespace detail {
namespace {

using linalg::Toward;
using LaneNumbers = std::make_integer_sequence<int, lanes>;

int tiles_of(int columns) { return (columns + lanes - 1) / lanes; }

/// Lane n of the result is lane `pick(n)` of `a` and `b` set end to end.
template <auto pick, int... n>
[[gnu::always_inline]] inline Lanes shuffled(Lanes a, Lanes b, std::integer_sequence<int, n...>) {
    return __builtin_shufflevector(a, b, pick(n)...);
}

template <int distance = 1>
[[gnu::always_inline]] inline void transpose(Lanes (&rows)[lanes]) {
    if constexpr (distance < lanes) {
        FLUMEN_UNROLL
        for (int row = 0; row < lanes; ++row) {
            if ((row & distance) != 0) continue;
            const Lanes a = rows[row], b = rows[row + distance];
            rows[row] =
                shuffled<[](int n) { return (n & distance) == 0 ? n : lanes + n - distance; }>(a, b, LaneNumbers());
            rows[row + distance] =
                shuffled<[](int n) { return (n & distance) == 0 ? n + distance : lanes + n; }>(a, b, LaneNumbers());
        }
        transpose<2 * distance>(rows);
    }
}

/// As many modes as there are lanes, in the order of memory: real and imaginary parts alternate.
struct Alternating {
    Lanes low, high;

    [[gnu::always_inline]] static Alternating load(const Complex* first) {
        Alternating modes;
        std::memcpy(&modes.low, first, sizeof(Lanes));
        std::memcpy(&modes.high, first + lanes / 2, sizeof(Lanes));
        return modes;
    }
    [[gnu::always_inline]] static Alternating of(const ComplexLanes& modes) {
        return {shuffled<[](int n) { return n / 2 + n % 2 * lanes; }>(modes.re, modes.im, LaneNumbers()),
                shuffled<[](int n) { return lanes / 2 + n / 2 + n % 2 * lanes; }>(modes.re, modes.im, LaneNumbers())};
    }
    [[gnu::always_inline]] ComplexLanes parted() const {
        return {shuffled<[](int n) { return 2 * n; }>(low, high, LaneNumbers()),
                shuffled<[](int n) { return 2 * n + 1; }>(low, high, LaneNumbers())};
    }
};

/// `count` terms, or any number if that is -1. With few, all that they need stays in registers.
template <int count, class Take>
[[gnu::always_inline]] inline void evaluate_terms(const SweepView& sweep, const SweepView::Input& input, int ky,
                                                  const Take& take) {
    constexpr int most = SweepView::most_terms;
    const int terms = count < 0 ? input.end_term - input.first_term : count;
    const Complex* rows[most];
    double values[most], slopes[most], offsets[most];
    for (int n = 0; n < terms; ++n) {
        const SweepView::Term& term = sweep.terms[input.first_term + n];
        rows[n] = sweep.fields + term.offset + row_start(ky, term.width, term.height);
        values[n] = term.value;
        slopes[n] = term.x;
        offsets[n] = term.y * ky;
    }
    const Complex* multiplier = input.multiplier < 0 ? nullptr
                                                     : sweep.multipliers + input.multiplier +
                                                           row_start(ky, sweep.grid_width, sweep.grid_height);
    Lanes kx{}, constant{ky == 0 ? input.constant : 0};
    for (int lane = 0; lane < lanes; ++lane) kx[lane] = lane;
    const int tiles = tiles_of(sweep.in.columns);
    for (int tile = 0; tile < tiles; ++tile, kx += lanes) {
        ComplexLanes sum{std::exchange(constant, Lanes{}), Lanes{}};
        for (int n = 0; n < terms; ++n) {
            const ComplexLanes mode = Alternating::load(rows[n] + tile * lanes).parted();
            const Lanes wavenumber = slopes[n] * kx + offsets[n];
            sum = {sum.re + values[n] * mode.re - wavenumber * mode.im,
                   sum.im + values[n] * mode.im + wavenumber * mode.re};
        }
        take(tile, multiplier == nullptr ? sum : Alternating::load(multiplier + tile * lanes).parted() * sum);
    }
}

/// Calls `take(tile, modes)` along one row of an input. Lanes beyond the band hold any value.
template <class Take>
[[gnu::always_inline]] inline void evaluate_row(const SweepView& sweep, const SweepView::Input& input, int ky,
                                                const Take& take) {
    switch (input.end_term - input.first_term) {
        case 1: return evaluate_terms<1>(sweep, input, ky, take);
        case 2: return evaluate_terms<2>(sweep, input, ky, take);
        case 3: return evaluate_terms<3>(sweep, input, ky, take);
        case 4: return evaluate_terms<4>(sweep, input, ky, take);
        default: return evaluate_terms<-1>(sweep, input, ky, take);
    }
}

/// Writes the lanes that lie within the first `columns` of a row.
[[gnu::always_inline]] inline void store_tile(Complex* row, int tile, int columns, bool adds,
                                              const ComplexLanes& modes) {
    Complex* first = row + tile * lanes;
    if ((tile + 1) * lanes <= columns) {
        Alternating value = Alternating::of(modes);
        if (adds) value = {value.low + Alternating::load(first).low, value.high + Alternating::load(first).high};
        std::memcpy(static_cast<void*>(first), &value.low, sizeof(Lanes));
        std::memcpy(static_cast<void*>(first + lanes / 2), &value.high, sizeof(Lanes));
    } else {
        for (int lane = 0; lane < columns - tile * lanes; ++lane)
            first[lane] = Complex{modes.re[lane], modes.im[lane]} + (adds ? first[lane] : Complex{});
    }
}

/// Calls `fill(ky, row)` for the rows of the band. Unless the output adds, the rest of its plane becomes zero.
template <class Fill>
[[gnu::always_inline]] inline void for_each_output_row(const SweepView& sweep, const SweepView::Output& output,
                                                       Band band, const Fill& fill) {
    for (int j = 0; j < output.height; ++j) {
        const int ky = j <= output.height / 2 ? j : j - output.height;
        Complex* row = sweep.fields + output.offset + std::ptrdiff_t{j} * output.width;
        const bool inside = std::abs(ky) < band.rows;
        if (inside) fill(ky, row);
        if (!output.adds) std::fill(row + (inside ? band.columns : 0), row + output.width, Complex{});
    }
}

template <Toward way>
[[gnu::noinline]] void transform_line(const linalg::LineFft& fft, ComplexLanes* line) {
    linalg::transform<way>(fft, line);
}

}  // namespace

PlaneWorker::PlaneWorker(const SweepView& sweep, int carried)
    : sweep_(sweep),
      carried_(carried),
      row_groups_((sweep.along_y.length + rows_together - 1) / rows_together),
      tiles_(tiles_of(std::max(sweep.inputs > 0 ? sweep.in.columns : 0, sweep.outputs > 0 ? sweep.out.columns : 0))),
      column_pitch_(row_groups_ * rows_together + 1),
      line_pitch_(sweep.along_x.pitch) {
    const std::size_t fields = std::max(sweep.inputs, sweep.outputs);
    const std::size_t columns = fields * tiles_ * column_pitch_;
    const std::size_t lines = fields * line_pitch_;
    const std::size_t carries = static_cast<std::size_t>(carried) * row_groups_ * line_pitch_;
    columns_ = reinterpret_cast<ComplexLanes*>(exec::detail::scratch_pool((columns + lines + carries) * rows_together));
    lines_ = columns_ + columns;
    carry_ = lines_ + lines;
    std::fill_n(carry_, carries, ComplexLanes{});
}

void PlaneWorker::load_plane(int k) const {
    const linalg::LineFft& fft = sweep_.along_y;
    for (int field = 0; field < sweep_.inputs; ++field) {
        ComplexLanes* const first = columns(field, 0);
        const std::ptrdiff_t pitch = column_pitch_;
        for (int ky = 1 - sweep_.in.rows; ky < sweep_.in.rows; ++ky) {
            ComplexLanes* const slot = first + fft.slot(ky);
            evaluate_row(sweep_, sweep_.input(k, field), ky,
                         [&](int tile, const ComplexLanes& modes) { slot[tile * pitch] = modes; });
        }
        for (int tile = 0; tile < tiles_of(sweep_.in.columns); ++tile) {
            ComplexLanes* line = columns(field, tile);
            for (int ky = sweep_.in.rows; ky <= fft.length - sweep_.in.rows; ++ky) line[fft.slots[ky]] = ComplexLanes{};
            transform_line<Toward::values>(fft, line);
            std::fill(line + fft.length, line + row_groups_ * rows_together, ComplexLanes{});
        }
    }
}

// Two real rows a and b are one complex line a + i b, whose mode -k is conj(a_k) + i conj(b_k).
void PlaneWorker::load_rows(int group) const {
    const linalg::LineFft& fft = sweep_.along_x;
    const int count = sweep_.in.columns;
    for (int field = 0; field < sweep_.inputs; ++field) {
        ComplexLanes* line = lines_ + field * line_pitch_;
        for (int tile = 0; tile < tiles_of(count); ++tile) {
            const ComplexLanes* a = columns(field, tile) + group * rows_together;
            const ComplexLanes* b = a + lanes;
            const auto fill = [&](int sign) {
                Lanes re[lanes], im[lanes];
                FLUMEN_UNROLL
                for (int n = 0; n < lanes; ++n) {
                    re[n] = sign > 0 ? a[n].re - b[n].im : a[n].re + b[n].im;
                    im[n] = sign > 0 ? b[n].re + a[n].im : b[n].re - a[n].im;
                }
                transpose(re);
                transpose(im);
                FLUMEN_UNROLL
                for (int n = 0; n < lanes; ++n)
                    if (const int kx = tile * lanes + n; kx < count) line[fft.slot(sign * kx)] = {re[n], im[n]};
            };
            fill(-1);
            fill(1);
        }
        for (int kx = count; kx <= fft.length - count; ++kx) line[fft.slots[kx]] = ComplexLanes{};
        transform_line<Toward::values>(fft, line);
    }
}

void PlaneWorker::store_rows(int group) const {
    const linalg::LineFft& fft = sweep_.along_x;
    const int count = sweep_.out.columns;
    for (int field = 0; field < sweep_.outputs; ++field) {
        ComplexLanes* line = lines_ + field * line_pitch_;
        // A spare row shares its line with a true one, whose last bits it would change.
        for (int row = sweep_.along_y.length - group * rows_together; row < rows_together; ++row)
            for (int x = 0; x < fft.length; ++x) values()[field * pitch() + x * rows_together + row] = 0;
        transform_line<Toward::modes>(fft, line);
        for (int tile = 0; tile < tiles_of(count); ++tile) {
            const auto part = [&](bool second) {
                Lanes re[lanes], im[lanes];
                FLUMEN_UNROLL
                for (int n = 0; n < lanes; ++n) {
                    const int kx = std::min(tile * lanes + n, count - 1);
                    const ComplexLanes& plus = line[fft.slot(kx)];
                    const ComplexLanes& minus = line[fft.slot(-kx)];
                    re[n] = second ? plus.im + minus.im : plus.re + minus.re;
                    im[n] = second ? minus.re - plus.re : plus.im - minus.im;
                }
                transpose(re);
                transpose(im);
                ComplexLanes* rows = columns(field, tile) + group * rows_together + (second ? lanes : 0);
                FLUMEN_UNROLL
                for (int n = 0; n < lanes; ++n) rows[n] = {re[n], im[n]};
            };
            part(false);
            part(true);
        }
    }
}

void PlaneWorker::store_plane(int k) const {
    const linalg::LineFft& fft = sweep_.along_y;
    const Band band = sweep_.out;
    const double scale = sweep_.scale();
    const std::ptrdiff_t pitch = column_pitch_;
    for (int field = 0; field < sweep_.outputs; ++field) {
        const SweepView::Output output = sweep_.output(k, field);
        if (output.offset < 0) continue;
        for (int tile = 0; tile < tiles_of(band.columns); ++tile)
            transform_line<Toward::modes>(fft, columns(field, tile));
        for_each_output_row(sweep_, output, band, [&](int ky, Complex* row) {
            const ComplexLanes* slot = columns(field, 0) + fft.slot(ky);
            for (int tile = 0; tile < tiles_of(band.columns); ++tile)
                store_tile(row, tile, band.columns, output.adds, scale * slot[tile * pitch]);
        });
    }
}

}  // namespace detail

void Sweep::evaluate(const char* name) const {
    const SweepView sweep = view_;
    exec::for_each_tile(name, sweep.planes.count() * sweep.outputs, [=](const exec::Team& team) {
        const int k = sweep.planes.first + team.tile / sweep.outputs;
        const SweepView::Output output = sweep.output(k, team.tile % sweep.outputs);
        detail::for_each_output_row(sweep, output, sweep.in, [&](int ky, Complex* row) {
            detail::evaluate_row(sweep, sweep.input(k, team.tile % sweep.outputs), ky,
                                 [&](int tile, const detail::ComplexLanes& modes) {
                                     detail::store_tile(row, tile, sweep.in.columns, output.adds, modes);
                                 });
        });
    });
}

}  // namespace flumen::les
