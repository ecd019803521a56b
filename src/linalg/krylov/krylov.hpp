// Krylov solvers for A x = b, on device arrays that the ranks share out. A complex system passes as real pairs.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "comm/exact_sum.hpp"
#include "exec/array.hpp"

namespace flumen::linalg {

/// Sets `result` to an operator, or to an approximate inverse of one, applied to `vector`. They never overlap.
using Operator = std::function<void(const double* vector, double* result)>;

struct Tolerance {
    double relative = 1e-8;  // to the norm of b
    double absolute = 0;
    int most_iterations = 200;
};

struct Convergence {
    bool reached = false;  // never with a NaN
    int iterations = 0;
    double residual = 0;  // relative to the norm of b

    /// Throws a RunError that names `system`, unless the tolerance was reached.
    const Convergence& require(const std::string& system) const;
};

/// Holds the work space, which grows on first use. Every call is collective, and `x` brings the first guess.
class Krylov {
public:
    /// This rank has `size` unknowns. Each work vector has room for `halo` values more, which operators may fill.
    Krylov(const comm::Communicator& ranks, std::int64_t size, std::int64_t halo = 0)
        : ranks_(ranks), size_(size), halo_(halo) {}

    /// Conjugate gradients, for a symmetric definite matrix and preconditioner M. The plain residual can stall on
    /// round-off, so norms are sqrt(r . M r). That of b is taken as sqrt(x . b), which is equal if M is exact.
    Convergence cg(const Operator& matrix, const Operator& preconditioner, const double* b, double* x,
                   const Tolerance& tolerance);
    /// Preconditioned on the right, so the norm is that of the plain residual.
    Convergence bicgstab(const Operator& matrix, const Operator& preconditioner, const double* b, double* x,
                         const Tolerance& tolerance);
    /// Flexible GMRES, so the preconditioner may change between calls. It ends on the true, plain residual.
    Convergence gmres(const Operator& matrix, const Operator& preconditioner, const double* b, double* x,
                      const Tolerance& tolerance, int restart = 30);

    double dot(const double* a, const double* b);
    /// result = a x + b y. `result` may be `x` or `y`.
    void combine(double a, const double* x, double b, const double* y, double* result) const;

private:
    double* work(int which);
    void find_residual(const Operator& matrix, const double* b, const double* x, double* residual) const;
    /// Removes from basis vector `count` its parts along those before it, and returns them and the length of the rest.
    std::vector<double> orthogonalise(int count);

    comm::Communicator ranks_;
    std::int64_t size_;
    std::int64_t halo_;
    std::vector<exec::Array<double>> work_;
    comm::ExactSums sums_;
};

}  // namespace flumen::linalg
