// The exact inverse of a matrix whose values are averaged over the planes. The condition number that it leaves is at
// most the spread of a coefficient about its mean, whatever the anisotropy or the shape of the mesh.
#pragma once

#include <optional>

#include "linalg/fft/real_fft.hpp"
#include "linalg/planes/matrix.hpp"
#include "linalg/planes/mode_chains.hpp"
#include "linalg/planes/mode_cholesky.hpp"

namespace flumen::linalg {

/// If the matrix couples the ranks and is not made of chains, they share out the modes, each with all rows. Every call
/// is collective.
class ModePreconditioner {
public:
    /// It also follows each plane's own `diagonal`: by scaling if it `rescales`, which suits a matrix whose mass
    /// matters, and else by adding a diagonal, which leaves the smooth errors of a nearly singular one alone. `chains`
    /// is what ModeChains::find makes of the matrix.
    ModePreconditioner(const PlaneMatrix& matrix, const double* diagonal, bool rescales,
                       const std::optional<std::vector<int>>& chains);

    void factor();
    /// For a diagonal that has changed since `factor`.
    void follow_diagonal();
    void apply(const double* vector, double* result);

private:
    void plan_transposes();

    const PlaneMatrix& matrix_;
    const PlaneLayout& layout_;
    const double* diagonal_;
    bool rescales_;
    int modes_;
    int share_;  // of the modes, for each rank that takes any
    int width_ = 1;
    std::optional<RealFft> fft_;
    std::optional<comm::Route> route_;  // of each row, to each rank that takes modes
    std::optional<ModeChains> chains_;  // one of these two
    std::optional<ModeCholesky> cholesky_;
    exec::Array<double> entries_;  // as the matrix averages them
    exec::Array<double> means_;    // `width_` a row: the diagonal, then the entries
    exec::Array<double> all_means_;
    exec::Array<double> scales_;  // or the added diagonal
    exec::Array<Complex> spectrum_;
    exec::Array<Complex> transposed_;
};

}  // namespace flumen::linalg
