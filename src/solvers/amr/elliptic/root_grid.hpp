// The Poisson equation with one unknown for each block of the base grid, solved exactly: along each axis the values
// are turned into the Laplacian's own modes and back. So the base grid may have any shape.
#pragma once

#include <array>

#include "exec/array.hpp"
#include "solvers/amr/mesh/geometry.hpp"

namespace flumen::amr {

class RootGrid {
public:
    /// The most blocks along an axis, since the cost of each unknown grows with them.
    static constexpr int longest = 2048;

    explicit RootGrid(const Geometry& geometry);

    /// The source before `solve`, and the solution after it; x fastest.
    double* values() { return values_.data(); }
    void solve();

private:
    Geometry geometry_;
    std::array<exec::Array<double>, 3> modes_;  // [mode][place], orthonormal
    std::array<exec::Array<double>, 3> eigenvalues_;
    exec::Array<double> values_;
    exec::Array<double> turned_;
};

}  // namespace flumen::amr
