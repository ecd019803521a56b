// Solves c x - ∇·(k ∇x) = f on the whole tree, by conjugate gradients around a multigrid cycle. The cycle halves the
// cells of all blocks at once, down to one unknown a leaf, so its length does not grow with the depth of the tree.
#pragma once

#include <array>
#include <vector>

#include "comm/exact_sum.hpp"
#include "solvers/amr/mesh/mesh.hpp"

namespace flumen::amr {

struct GridView;

/// The scalars of flexible conjugate gradients: the direction p becomes z + `kept` p, and x moves by `length` p. That
/// leaves the residual orthogonal to the last direction also where the matrix A is not quite symmetric.
struct Conjugation {
    double curvature = 0;  // p·Ap; zero before the first step
    double kept = 0;
    double length = 0;

    /// From z·Az, z·Ap, p·Az and z·r, for the correction z. False if there is no step to take.
    bool turn(const std::vector<double>& sums) {
        kept = curvature == 0 ? 0 : -sums[2] / curvature;
        curvature = sums[0] + kept * sums[1];
        if (curvature != 0) length = sums[3] / curvature;
        return curvature != 0;
    }
};

/// Arrays hold a number a cell, in the order of the leaves. Calls that take a mesh are collective.
class Multigrid {
public:
    /// c must be above zero. x is zero at the `fixed` walls, and has no gradient at the others.
    void set(const Mesh& mesh, const double* c, const double* k, const Vec<bool, face_count>& fixed);

    struct Outcome {
        bool converged;
        int cycles;
        double first_correction;  // the largest that the first cycle proposed
    };

    /// `b` is f integrated over each cell, and `x` brings the first guess. A residual says little about tiny cells,
    /// so it stops when the correction is `relative` times the first, or below `absolute`.
    Outcome solve(const Mesh& mesh, const double* b, double* x, double relative, double absolute);

    /// The finest grid, for adding what walls impose to `b`.
    GridView view(const Mesh& mesh, int depth = 0);

private:
    struct Grid {
        exec::Array<double> mass, conductances, skins, weights, ghosts;
        exec::Array<double> b, x;  // of the cycle: a residual, and the correction for it
    };
    struct Search {
        exec::Array<double> direction, product, image;
    };

    /// Sets `x` from `b` on that grid.
    void cycle(const Mesh& mesh, int depth);
    void solve_coarsest(const Mesh& mesh);
    /// One step of flexible conjugate gradients, along `correction`. Returns its product with the residual.
    double descend(const Mesh& mesh, int depth, Search& search, const double* correction, double* residual, double* x,
                   Conjugation& step);

    std::vector<Grid> grids_;
    Vec<bool, face_count> fixed_{};
    Search outer_;
    Search inner_;
    exec::Array<double> scaled_;
    exec::Array<double> largest_;
    comm::ExactSums sums_;
};

}  // namespace flumen::amr
