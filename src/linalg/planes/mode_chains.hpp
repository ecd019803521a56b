// The Fourier modes of an operator that couples each row only to the next along a chain, open or closed, such as
// diffusion along the field. A factorisation then costs no more than a solve. Where ranks share a chain, each factors
// its own piece, so the inverse is no longer exact.
#pragma once

#include <optional>

#include "config/complex.hpp"
#include "linalg/planes/matrix.hpp"

namespace flumen::linalg {

class ModeChains {
public:
    /// One row of A = L D L^H. The last row of a chain is the border that closes it.
    struct Factor {
        Complex to_next;
        Complex to_last;
        double inverse_pivot;
    };

    /// Collective. Each chain's first row, and then the count of the rows; nothing if the matrix is not made of chains.
    static std::optional<std::vector<int>> find(const PlaneMatrix& matrix);

    /// The other arguments and the calls are those of ModeCholesky.
    ModeChains(const std::vector<int>& starts, const std::vector<Reach>& columns, int width,
               const std::vector<Complex>& turns);

    void factor(const double* values);
    void solve(Complex* vector);

private:
    int width_;
    int modes_;
    exec::Array<int> starts_;
    exec::Array<Reach> columns_;
    exec::Array<Complex> turns_;
    exec::Array<Factor> factors_;
};

}  // namespace flumen::linalg
