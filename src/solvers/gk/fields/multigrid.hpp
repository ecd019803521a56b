// The operator mass - div(c grad) on the active points of some planes, and a V-cycle that nearly inverts it.
#pragma once

#include <vector>

#include "exec/array.hpp"
#include "solvers/gk/mesh/hierarchy.hpp"

namespace flumen::gk {

/// Vectors hold the first levels of the hierarchies, one after another. Values beyond the boundary are zero.
class Multigrid {
public:
    Multigrid(const Lattice& lattice, const std::vector<const Hierarchy*>& planes);

    int size() const { return levels_.front().neighbours.count(); }
    /// `c` is averaged to the faces. If `is_closed`, nothing flows through the boundary.
    void set_coefficients(const double* c, const double* mass, bool is_closed);
    void apply(const double* x, double* result) const;
    /// Symmetric and positive, for conjugate gradients.
    void precondition(const double* residual, double* result);

    struct Level {
        exec::Array<Int4> neighbours;  // the cell itself where there is none
        exec::Array<Int4> children;    // -1 where there is none
        exec::Array<int> parents;
        exec::Array<Real4> shares;  // two a cell: the parts of its links, and of its leaks, that its parent gets
        exec::Array<int> by_colour;

        exec::Array<Real4> links;  // to the neighbours
        exec::Array<Real4> leaks;  // to the boundary
        exec::Array<double> masses;
        exec::Array<double> diagonals;
        exec::Array<double> source;
        exec::Array<double> solution;
        exec::Array<int> open_sides;  // on the first level
    };

    struct LevelView {
        int cells;
        int colours;
        Vec<int, side::count + 3> colour_starts;
        const int* by_colour;
        const Int4* neighbours;
        const Int4* children;
        const int* parents;
        const Real4* links;
        const double* diagonals;
        double* source;
        double* solution;

        FLUMEN_INLINE int colour_of(int pass, bool forwards) const {
            return forwards ? pass % colours : colours - 1 - pass % colours;
        }
        FLUMEN_INLINE int cells_of(int colour) const { return colour_starts[colour + 1] - colour_starts[colour]; }
    };

private:
    Vec<double, 2> inverse_squares_;  // of the spacing
    std::vector<Level> levels_;
    std::vector<LevelView> views_;
};

}  // namespace flumen::gk
