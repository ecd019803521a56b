// Conjugate gradients for a PlaneMatrix, with the sums taken in the same passes as the products and the updates.
#pragma once

#include "linalg/krylov/krylov.hpp"
#include "linalg/planes/matrix.hpp"

namespace flumen::linalg {

class ConjugateGradients {
public:
    explicit ConjugateGradients(const PlaneMatrix& matrix);

    /// Collective, with the norms of Krylov::cg. An empty `preconditioner` stands for the inverse of `diagonal`.
    /// It takes at least one step: what changes by less than the tolerance, or weighs little in the norm, must still
    /// change.
    Convergence solve(const Operator& preconditioner, const double* diagonal, const double* b, double* x,
                      const Tolerance& tolerance);

private:
    const PlaneMatrix& matrix_;
    exec::Array<double> residual_;
    exec::Array<double> direction_;
    exec::Array<double> image_;  // of the direction under the matrix, or of the residual under the preconditioner
    comm::ExactSums sums_;
};

}  // namespace flumen::linalg
