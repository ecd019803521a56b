#include "comm/transpose.hpp"

#include "exec/for_each_in_box.hpp"

namespace flumen::comm {

/// Calls `move(place in the rows, place among the messages)` for each of this rank's entries.
template <class Move>
void for_each_entry(const char* name, int rows, Shares columns, const Move& move) {
    const int widest = (columns.items + columns.ranks - 1) / columns.ranks;
    exec::for_each_in_box(name, columns.ranks, rows, widest, [=] FLUMEN_DEVICE(int rank, int row, int column) {
        const std::ptrdiff_t first = columns.first(rank);
        const int count = columns.count(rank);
        if (column < count)
            move(std::ptrdiff_t{row} * columns.items + first + column, first * rows + row * count + column);
    });
}

Transpose::Transpose(const Communicator& ranks, int rows, int columns)
    : rank_(ranks.rank()), rows_{rows, ranks.size()}, columns_{columns, ranks.size()}, exchange_(ranks) {
    const int own_rows = rows_.count(rank_);
    for (int rank = 0; rank < ranks.size(); ++rank) {
        row_parts_.push_back({rank, std::ptrdiff_t{columns_.first(rank)} * own_rows, columns_.count(rank) * own_rows});
        column_parts_.push_back(
            {rank, std::ptrdiff_t{rows_.first(rank)} * column_count(), rows_.count(rank) * column_count()});
    }
    sorted_rows_.resize(static_cast<std::size_t>(own_rows) * columns);
    whole_columns_.resize(static_cast<std::size_t>(rows) * column_count());
}

Complex* Transpose::to_columns(const Complex* rows) {
    Complex* sorted = sorted_rows_.data();
    for_each_entry("transpose.pack", rows_.count(rank_), columns_,
                   [=] FLUMEN_DEVICE(std::ptrdiff_t entry, std::ptrdiff_t place) { sorted[place] = rows[entry]; });
    exchange_.run(sorted, row_parts_, whole_columns_.data(), column_parts_);
    return whole_columns_.data();
}

void Transpose::to_rows(Complex* rows) {
    Complex* sorted = sorted_rows_.data();
    exchange_.run(whole_columns_.data(), column_parts_, sorted, row_parts_);
    for_each_entry("transpose.unpack", rows_.count(rank_), columns_,
                   [=] FLUMEN_DEVICE(std::ptrdiff_t entry, std::ptrdiff_t place) { rows[entry] = sorted[place]; });
}

}  // namespace flumen::comm
