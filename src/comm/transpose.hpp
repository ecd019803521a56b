// Turns a table that is shared out by rows into the same table shared out by columns, and back.
#pragma once

#include <vector>

#include "comm/exchange.hpp"
#include "comm/shares.hpp"
#include "config/complex.hpp"

namespace flumen::comm {

/// Both forms are stored row by row. Each rank sends one message to each other, so two ranks just swap.
class Transpose {
public:
    Transpose(const Communicator& ranks, int rows, int columns);

    int first_column() const { return columns_.first(rank_); }
    int column_count() const { return columns_.count(rank_); }

    /// Collective. Takes this rank's whole rows, and returns its whole columns.
    Complex* to_columns(const Complex* rows);
    /// Collective. Writes those columns, as they are now, back.
    void to_rows(Complex* rows);

private:
    int rank_;
    Shares rows_;
    Shares columns_;
    Exchange exchange_;
    std::vector<Message> row_parts_;
    std::vector<Message> column_parts_;
    exec::Array<Complex> sorted_rows_;
    exec::Array<Complex> whole_columns_;
};

}  // namespace flumen::comm
