// A sparse direct solver for many Hermitian definite systems of one pattern: the Fourier modes of an operator that is
// the same in every plane. The modes lie side by side in memory, so they fill the lanes of a CPU or a GPU.
//
// Each front stores the inverse of its part of the Cholesky factor, so a solve is a few matrix-vector products for
// each level of the tree. Those factors are rounded to single precision, which halves the traffic. All arithmetic is
// double, and the result is still symmetric and definite: a preconditioner that is exact to about 1e-6.
#pragma once

#include "config/complex.hpp"
#include "exec/array.hpp"
#include "linalg/planes/dissection.hpp"

namespace flumen::linalg {

class ModeCholesky {
public:
    /// `columns` has `width` places a row. A step of one plane multiplies mode m by `turns[m]`.
    ModeCholesky(const std::vector<Place>& places, const std::vector<Reach>& columns, int width,
                 const std::vector<Complex>& turns);

    /// `values`, on the device, are in the order of `columns`. Entries with the same column add up.
    void factor(const double* values);
    /// In place, on the modes of each row in turn.
    void solve(Complex* vector);

    void assemble(int depth, const double* values);
    void eliminate(int depth, int first_column, int columns);
    void store_factors(int depth);
    enum class Way : bool { up, down };
    void sweep(int depth, Way way, Complex* vector);

private:
    int width_;
    int modes_;
    std::vector<Dissection::Level> levels_;
    exec::Array<FrontRow> rows_;
    exec::Array<int> pivot_rows_;
    exec::Array<int> fronts_;
    exec::Array<Reach> columns_;
    exec::Array<Vec<int, 2>> targets_;
    exec::Array<Complex> turns_;
    exec::Array<Complex> dense_[2];  // of the even and the odd levels
    exec::Array<Vec<float, 2>> factors_;
    // By front row. While factoring, the real part of the first holds the reciprocals of the pivots.
    exec::Array<Complex> gathered_;
    exec::Array<Complex> partial_;
};

}  // namespace flumen::linalg
