// Many tridiagonal systems that differ by a shift of the diagonal, with their rows shared out among the ranks.
#pragma once

#include <optional>
#include <vector>

#include "comm/transpose.hpp"

namespace flumen::linalg {

struct TridiagonalRow {
    double lower;
    double diagonal;
    double upper;
};

/// Thomas's algorithm, factored once. It does not pivot, so the rows must be diagonally dominant. Where the last pivot
/// is exactly zero, as in a Neumann problem, the last unknown is set to zero. No rank count or path changes a bit.
class Tridiagonal {
public:
    enum class Path : bool {
        transpose,  // each rank gets whole systems
        pipeline,   // the sweeps pass from rank to rank, a chunk of systems at a time
    };

    /// Collective. `shifts` holds what each system adds to its diagonal. Rows are dealt as by `comm::Shares`.
    Tridiagonal(const comm::Communicator& ranks, const std::vector<TridiagonalRow>& rows,
                const std::vector<double>& shifts, Path path);

    /// Collective. Replaces the right sides, this rank's rows one after the other, with the solutions.
    void solve(Complex* values);

private:
    void solve_in_pipeline(Complex* values);

    comm::Communicator ranks_;
    comm::Exchange exchange_;
    std::optional<comm::Transpose> transpose_;
    // Of the part that this rank sweeps.
    int rows_;
    int systems_;
    exec::Array<TridiagonalRow> coefficients_;
    exec::Array<double> inverse_pivots_;
    exec::Array<Complex> edge_;  // the row before the first, or after the last
    exec::Array<Complex> zeros_;
};

}  // namespace flumen::linalg
