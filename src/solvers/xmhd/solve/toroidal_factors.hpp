// Preconditioners for wedges, each made of LU factors of planes' size. Every call is collective.
//
// `modes`: the matrix, averaged along φ, is block-circulant, so a Fourier transform leaves one complex system for each
// toroidal number up to half the planes. That is exact for an axisymmetric state.
// `planes`: one real system a plane, without the couplings between planes, as in M3D-C1.
// All the systems form one block-diagonal matrix, so that the direct solver works on them side by side.
#pragma once

#include <memory>

#include "solvers/xmhd/solve/plane_layout.hpp"

namespace flumen::xmhd {

/// The pairs of vertices that this rank's wedges join, and the pairs of nodes behind each.
struct VertexPairs {
    explicit VertexPairs(const Space& space);

    std::vector<int> row_starts;
    std::vector<int> columns;
    std::vector<int> node_pairs;  // [pair][plane][from the plane before, itself, the next]; -1 where there is none
};

class ToroidalFactors {
public:
    enum class Kind : bool { modes, planes };

    ToroidalFactors(const Space& space, const VertexPairs& pairs, const PlaneLayout& layout, int pair_size,
                    int plane_stride, Kind kind);

    /// Of an assembled matrix, scaled on both sides by a whole vector that is the same on all planes.
    void factor(const Vector& matrix, const Vector& scales);
    /// Of whole vectors. Only the free unknowns of `x` are set.
    void solve(const double* b, double* x);

private:
    Kind kind_;
    int planes_;
    int plane_stride_;  // in a whole vector
    int pair_size_;
    int systems_;
    exec::Array<int> free_;
    exec::Array<int> sources_;
    exec::Array<int> shared_;
    exec::Array<int> row_starts_;
    exec::Array<int> columns_;
    exec::Array<int> node_pairs_;
    Vector turns_;  // cos and sin of 2π n / planes
    std::unique_ptr<linalg::DirectSolver> direct_;
    Vector entries_;
    Vector side_;
    Vector solution_;
};

}  // namespace flumen::xmhd
