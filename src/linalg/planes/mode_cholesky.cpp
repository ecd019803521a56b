#include "linalg/planes/mode_cholesky.hpp"

#include <algorithm>

#include "linalg/planes/for_each_plane.hpp"

namespace flumen::linalg {

ModeCholesky::ModeCholesky(const std::vector<Place>& places, const std::vector<Reach>& columns, int width,
                           const std::vector<Complex>& turns)
    : width_(width), modes_(static_cast<int>(turns.size())) {
    const Dissection dissection(places, columns, width);
    levels_ = dissection.levels;
    rows_.upload(dissection.rows);
    pivot_rows_.upload(dissection.pivot_rows);
    fronts_.upload(dissection.fronts);
    columns_.upload(columns);
    targets_.upload(dissection.targets);
    turns_.upload(turns);
    std::int64_t dense_sizes[2] = {};
    for (std::size_t depth = 0; depth < levels_.size(); ++depth)
        dense_sizes[depth % 2] = std::max(dense_sizes[depth % 2], levels_[depth].dense_size);
    for (int parity = 0; parity < 2; ++parity) dense_[parity].resize(dense_sizes[parity] * modes_);
    factors_.resize(dissection.factor_size * modes_);
    gathered_.resize(rows_.size() * modes_);
    partial_.resize(rows_.size() * modes_);
}

void ModeCholesky::factor(const double* values) {
    for (int depth = static_cast<int>(levels_.size()) - 1; depth >= 0; --depth) {
        assemble(depth, values);
        for (int column = 0; column < levels_[depth].most_pivots; ++column) eliminate(depth, column, 1);
        if (levels_[depth].most_pivots > 0) eliminate(depth, -1, levels_[depth].largest_size);
        store_factors(depth);
    }
}

void ModeCholesky::solve(Complex* vector) {
    for (int depth = static_cast<int>(levels_.size()) - 1; depth >= 0; --depth) sweep(depth, Way::up, vector);
    for (int depth = 0; depth < std::ssize(levels_); ++depth) sweep(depth, Way::down, vector);
}

/// The lower triangle gets the children's Schur complements and the matrix's own entries; the upper one zeros.
void ModeCholesky::assemble(int depth, const double* values) {
    const Dissection::Level level = levels_[depth];
    const int modes = modes_;
    const int width = width_;
    const FrontRow* rows = rows_.data();
    Complex* dense = dense_[depth % 2].data();
    const Complex* below = dense_[1 - depth % 2].data();
    sum_each_plane<Complex>("cholesky.gather", level.rows * level.largest_size, modes, [=] FLUMEN_DEVICE(int item) {
        const int own = level.first_row + item / level.largest_size;
        const int column = item % level.largest_size;
        const FrontRow row = rows[own];
        Vec<const Complex*, 2> sources{};
        int count = 0;
        for (int side = 0; side < 2 && column <= row.index; ++side)
            if (const int other = rows[own - row.index + column].children[side]; other >= 0 && row.children[side] >= 0)
                sources[count++] = below + (rows[row.children[side]].dense_start + rows[other].index) * modes;
        return series(
            0, count, [=](int j, int mode) { return (j == 0 ? sources[0] : sources[1])[mode]; },
            [=](int mode, Complex sum) {
                if (column < row.size) dense[(row.dense_start + column) * modes + mode] = sum;
            });
    });
    const Reach* columns = columns_.data();
    const Vec<int, 2>* targets = targets_.data();
    const Complex* turns = turns_.data();
    for_each_plane("cholesky.add", level.rows, modes, [=] FLUMEN_DEVICE(int n, int mode) {
        const FrontRow row = rows[level.first_row + n];
        for (int entry = row.unknown * width; entry < (row.unknown + 1) * width; ++entry) {
            if (targets[entry][0] != level.first_row + n) continue;
            const int shift = columns[entry].shift;
            Complex& target = dense[(row.dense_start + targets[entry][1]) * modes + mode];
            target = target + values[entry] * Complex{shift == 0 ? 1 : turns[mode].re, shift * turns[mode].im};
        }
    });
}

// With A = L D L^H, one formula gives L D below the diagonal, the Schur complement beyond the pivots, and the conjugate
// transpose of the inverse of L above the diagonal. A column needs only the pivots' columns before it, so those come
// one at a time, and then (with `first_column` -1) all the others at once.
void ModeCholesky::eliminate(int depth, int first_column, int columns) {
    const int first_row = levels_[depth].first_row;
    const int modes = modes_;
    const FrontRow* rows = rows_.data();
    Complex* dense = dense_[depth % 2].data();
    Complex* reciprocals = gathered_.data();
    sum_each_plane<Complex>("cholesky.eliminate", levels_[depth].rows * columns, modes, [=] FLUMEN_DEVICE(int item) {
        const int own = first_row + item / columns;
        const FrontRow row = rows[own];
        const int column = first_column < 0 ? row.pivots + item % columns : first_column;
        const bool is_upper = row.index < column;
        const bool is_due =
            column < (first_column < 0 ? row.size : row.pivots) && !(is_upper && row.index >= row.pivots);
        const bool is_pivot = first_column == row.index;
        Complex* left = dense + row.dense_start * modes;
        const Complex* right = left + std::int64_t{column - row.index} * row.size * modes;
        Complex* reciprocal = reciprocals + std::int64_t{own - row.index} * modes;
        return series(
            is_upper ? row.index : 0, is_due ? smaller(column, row.pivots) : 0,
            [=](std::int64_t j, int mode) {
                const std::int64_t at = j * modes + mode;
                return reciprocal[at].re * (left[at] * conjugate(right[at]));
            },
            [=](int mode, Complex sum) {
                if (!is_due) return;
                const int at = column * modes + mode;
                const Complex value = left[at] - sum;
                left[at] = is_pivot ? Complex{1, 0} : value;
                if (is_pivot) reciprocal[at] = {1 / value.re, 0};
            });
    });
}

void ModeCholesky::store_factors(int depth) {
    const Dissection::Level level = levels_[depth];
    const int modes = modes_;
    const FrontRow* rows = rows_.data();
    const Complex* dense = dense_[depth % 2].data();
    const Complex* reciprocals = gathered_.data();
    Vec<float, 2>* factors = factors_.data();
    for_each_plane("cholesky.store", level.rows * level.most_pivots, modes, [=] FLUMEN_DEVICE(int item, int mode) {
        const int own = level.first_row + item / level.most_pivots;
        const int column = item % level.most_pivots;
        const FrontRow row = rows[own];
        if (column > row.index || column >= row.pivots) return;
        const double scale = row.index < row.pivots ? std::sqrt(reciprocals[own * modes + mode].re) : 1;
        const Complex value = dense[(row.dense_start + (column - row.index) * row.size + row.index) * modes + mode];
        factors[(row.factor_start + column) * modes + mode] = {static_cast<float>(scale * value.re),
                                                               static_cast<float>(-scale * value.im)};
    });
}

}  // namespace flumen::linalg
