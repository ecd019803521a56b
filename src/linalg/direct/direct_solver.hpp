// Sparse LU: cuDSS for one rank with a GPU, else MUMPS. Pivoting may fail silently, so check the true residual.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "comm/communicator.hpp"

namespace flumen::linalg {

/// Compressed rows, with rising columns. Each rank has all the rows, and the matrix is the sum of the ranks' parts.
struct SparsePattern {
    std::vector<int> row_starts;
    std::vector<int> columns;
    bool is_complex = false;  // then each value, in vectors too, is a real and an imaginary part
    /// Where each run of unknowns begins that couple to the same others, and then the size. It speeds up the ordering.
    std::vector<int> group_starts{};

    int size() const { return static_cast<int>(row_starts.size()) - 1; }
};

/// Every call is collective, and all pointers are into the device's memory.
class DirectSolver {
public:
    virtual ~DirectSolver() = default;

    /// The first call also orders the unknowns. Throws a RunError if the matrix is singular or memory runs out.
    virtual void factor(const double* values) = 0;
    /// The root passes the whole of `b`, and the others room for it. Every rank gets the whole of `x`.
    virtual void solve(const double* b, double* x) = 0;
};

std::unique_ptr<DirectSolver> make_direct_solver(const comm::Communicator& ranks, const SparsePattern& pattern);
/// The library that it takes for so many ranks.
std::string direct_solver_name(int ranks);

namespace detail {
std::unique_ptr<DirectSolver> make_mumps(const comm::Communicator& ranks, const SparsePattern& pattern);
std::unique_ptr<DirectSolver> make_cudss(const SparsePattern& pattern);
}  // namespace detail

}  // namespace flumen::linalg
