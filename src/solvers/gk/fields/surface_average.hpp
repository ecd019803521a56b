// The flux-surface average of Boltzmann electrons: a weighted projection on cubic splines in rho.
#pragma once

#include <vector>

#include "exec/array.hpp"
#include "linalg/krylov/krylov.hpp"
#include "solvers/gk/mesh/geometry.hpp"
#include "solvers/gk/mesh/semidefinite_factor.hpp"

namespace flumen::gk {

class SurfaceAverage {
public:
    /// `places` are those of this rank's cells. Cells on open surfaces have no average.
    SurfaceAverage(const Geometry& geometry, const std::vector<Place>& places, const comm::Communicator& ranks);

    /// Collective. `whole` is the operator, with `subtract` in it; `weights` must stay as they are.
    void prepare(const double* weights, const linalg::Operator& whole);
    /// result -= weights <x>
    void subtract(const double* x, double* result);
    /// Adds the part of the solution that is constant on surfaces. The multigrid cannot see it: there, the electrons
    /// do not answer.
    void add_zonal_solution(const double* residual, double* result);

    /// The sum of each spline times `values`, and times `weights` if they are given, over all ranks.
    std::vector<double> project(const double* values, const double* weights);
    /// result += factor weights (the sum of the splines with these coefficients)
    void expand(const std::vector<double>& coefficients, double factor, const double* weights, double* result);

private:
    comm::Communicator ranks_;
    int intervals_;
    int size_;
    exec::Array<int> cells_;  // on closed surfaces, by interval
    exec::Array<int> starts_;
    exec::Array<double> positions_;  // of those cells, in intervals
    exec::Array<double> parts_;
    exec::Array<double> coefficients_;
    const double* weights_ = nullptr;
    SemidefiniteFactor gram_;
    SemidefiniteFactor zonal_;
};

}  // namespace flumen::gk
