// Preconditioners for wedges, each made of LU factors of planes' size. Every call is collective.
//
// `modes`: the matrix, averaged along φ, is block-circulant, so a Fourier transform leaves one complex system for each
// toroidal number up to half the planes. That is exact for an axisymmetric state.
// `planes`: one real system a plane, without the couplings between planes, as in M3D-C1.
// A rank has all planes of its vertices, so it takes the means and the transforms alone.
#pragma once

#include "solvers/xmhd/solve/dealt_systems.hpp"
#include "solvers/xmhd/solve/plane_layout.hpp"

namespace flumen::xmhd {

/// The pairs of vertices that this rank's wedges join, and the pairs of nodes behind each.
struct VertexPairs {
    explicit VertexPairs(const Space& space);

    std::vector<int> row_starts;
    std::vector<int> columns;
    std::vector<int> node_pairs;  // [pair][plane][from the plane before, itself, the next]
};

class ToroidalFactors {
public:
    enum class Kind : bool { modes, planes };

    static int system_count(Kind kind, int planes) { return kind == Kind::modes ? planes / 2 + 1 : planes; }

    ToroidalFactors(const Space& space, const VertexPairs& pairs, const PlaneLayout& layout, int pair_size, Kind kind);

    /// Of an assembled matrix, scaled on both sides by a factor for each row of the layout.
    void factor(const Vector& matrix, const Vector& scales);
    /// Both are [plane][owned row].
    void solve(const double* b, double* x);

private:
    Kind kind_;
    int planes_;
    int rows_;  // that this rank owns
    int pair_size_;
    int systems_;
    exec::Array<int> sources_;
    exec::Array<int> shared_;
    exec::Array<int> row_starts_;
    exec::Array<int> columns_;
    exec::Array<int> node_pairs_;
    Vector turns_;  // cos and sin of 2π n / planes
    DealtSystems direct_;
    Vector entries_;
    Vector side_;
    Vector solution_;
};

}  // namespace flumen::xmhd
