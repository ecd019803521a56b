#include "linalg/tridiagonal/tridiagonal.hpp"

#include <cmath>

#include "exec/for_each.hpp"

namespace flumen::linalg {
namespace detail {

/// One of the two sweeps, over the systems from `first` on.
template <bool forward>
struct ThomasSweep {
    Complex* values;
    const Complex* edge;
    const TridiagonalRow* coefficients;
    const double* inverse_pivots;
    int rows;
    int systems;
    int first;
    int count;

    static constexpr int tile_width = exec::on_gpu ? 64 : 256;
    static constexpr int rows_at_once = exec::on_gpu ? 8 : 2;  // a GPU thread needs many loads in flight

    FLUMEN_KERNEL void operator()(const exec::Team& team) const {
        int done = 0;
        for (; done + rows_at_once <= rows; done += rows_at_once) take_rows<rows_at_once>(team, done);
        for (; done < rows; ++done) take_rows<1>(team, done);
    }

    template <int n>
    FLUMEN_KERNEL void take_rows(const exec::Team& team, int done) const {
        const int start = first + team.tile * tile_width;
        const int row = forward ? done : rows - 1 - done;
        const std::ptrdiff_t step = forward ? systems : -systems;
        const std::ptrdiff_t at = std::ptrdiff_t{row} * systems + start;
        const Complex* before = done == 0 ? edge + start : values + at - step;
        team.for_each(smaller(tile_width, first + count - start), [&](int system) {
            Complex sides[n];
            double inverses[n];
            FLUMEN_UNROLL
            for (int r = 0; r < n; ++r) {
                sides[r] = values[at + r * step + system];
                inverses[r] = inverse_pivots[at + r * step + system];
            }
            Complex last = before[system];
            FLUMEN_UNROLL
            for (int r = 0; r < n; ++r) {
                const double weight =
                    forward ? -coefficients[row + r].lower : -coefficients[row - r].upper * inverses[r];
                last = {std::fma(weight, last.re, sides[r].re), std::fma(weight, last.im, sides[r].im)};
                if (forward) last = inverses[r] * last;
                values[at + r * step + system] = last;
            }
        });
    }

    void run() const {
        exec::for_each_tile(forward ? "tridiagonal.eliminate" : "tridiagonal.substitute",
                            (count + tile_width - 1) / tile_width, {.gpu_threads = tile_width}, *this);
    }
};

void factor(const TridiagonalRow* rows, const double* shifts, int first_row, int end_row, int systems,
            double* inverses) {
    exec::for_each("tridiagonal.factor", systems, [=] FLUMEN_DEVICE(int system) {
        double ratio = 0;
        for (int row = 0; row < end_row; ++row) {
            const double pivot = std::fma(-rows[row].lower, ratio, rows[row].diagonal + shifts[system]);
            const double inverse = pivot == 0 ? 0 : 1 / pivot;
            ratio = rows[row].upper * inverse;
            if (row >= first_row) inverses[std::ptrdiff_t{row - first_row} * systems + system] = inverse;
        }
    });
}

}  // namespace detail

Tridiagonal::Tridiagonal(const comm::Communicator& ranks, const std::vector<TridiagonalRow>& rows,
                         const std::vector<double>& shifts, Path path)
    : ranks_(ranks), exchange_(ranks), rows_(static_cast<int>(rows.size())), systems_(static_cast<int>(shifts.size())) {
    int first_row = 0;
    int first_system = 0;
    if (ranks.size() > 1 && path == Path::transpose) {
        transpose_.emplace(ranks, rows_, systems_);
        first_system = transpose_->first_column();
        systems_ = transpose_->column_count();
    } else {
        const comm::Shares shares{rows_, ranks.size()};
        first_row = shares.first(ranks.rank());
        rows_ = shares.count(ranks.rank());
    }
    exec::Array<double> all_shifts;
    all_shifts.upload(shifts);
    coefficients_.upload(rows);
    inverse_pivots_.resize(static_cast<std::size_t>(rows_) * systems_);
    detail::factor(coefficients_.data(), all_shifts.data() + first_system, first_row, first_row + rows_, systems_,
                   inverse_pivots_.data());
    coefficients_.upload({rows.begin() + first_row, rows.begin() + first_row + rows_});
    edge_.resize(systems_);
    zeros_.assign_bytes(systems_, 0);
}

void Tridiagonal::solve(Complex* values) {
    if (ranks_.size() > 1 && !transpose_) return solve_in_pipeline(values);
    Complex* whole = transpose_ ? transpose_->to_columns(values) : values;
    detail::ThomasSweep<true>{whole, zeros_.data(), coefficients_.data(), inverse_pivots_.data(), rows_, systems_,
                              0,     systems_}
        .run();
    detail::ThomasSweep<false>{whole, zeros_.data(), coefficients_.data(), inverse_pivots_.data(), rows_, systems_,
                               0,     systems_}
        .run();
    if (transpose_) transpose_->to_rows(values);
}

void Tridiagonal::solve_in_pipeline(Complex* values) {
    const comm::Shares chunks{systems_, std::min(2 * ranks_.size(), (systems_ + 63) / 64)};
    const auto pass = [&]<bool forward>() {
        const int from = ranks_.rank() + (forward ? -1 : 1);
        const int to = ranks_.rank() + (forward ? 1 : -1);
        const auto exists = [&](int rank) { return rank >= 0 && rank < ranks_.size(); };
        const Complex* last_row = values + (forward ? std::ptrdiff_t{rows_ - 1} * systems_ : 0);
        for (int chunk = 0; chunk < chunks.ranks; ++chunk) {
            const comm::Message in{from, chunks.first(chunk), chunks.count(chunk)};
            const comm::Message out{to, in.first, in.count};
            if (exists(from)) exchange_.run<Complex>(nullptr, {}, edge_.data(), {&in, 1});
            detail::ThomasSweep<forward>{values,
                                         exists(from) ? edge_.data() : zeros_.data(),
                                         coefficients_.data(),
                                         inverse_pivots_.data(),
                                         rows_,
                                         systems_,
                                         chunks.first(chunk),
                                         in.count}
                .run();
            if (exists(to)) exchange_.run<Complex>(last_row, {&out, 1}, nullptr, {});
        }
    };
    pass.operator()<true>();
    pass.operator()<false>();
}

}  // namespace flumen::linalg
