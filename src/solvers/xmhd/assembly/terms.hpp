// The terms of a Jacobian, sorted for integration, and the layout of the matrix that they fill.
#pragma once

#include <array>
#include <vector>

#include "solvers/xmhd/assembly/points.hpp"

namespace flumen::xmhd {

/// An equation, by the unknown that it is tested with, and an unknown that it depends on.
using Block = std::array<int, 2>;

/// The matrix is [pair of nodes][block][tile]. A tile is [real or imaginary][test][trial] or, between wedges' nodes,
/// [trial][test][test set][trial set], which is the order in which tensor cores leave it.
inline constexpr int plane_tile = vertex_dofs * vertex_dofs;
inline int tile_size(const Toroidal& toroidal) { return plane_tile * toroidal.depth * toroidal.sides; }
FLUMEN_INLINE int wedge_tile_index(int test, int trial, int sets) { return (trial * vertex_dofs + test) * 4 + sets; }

/// A part is a block, or the real or imaginary half of one. It has a group for each poloidal derivative of the test
/// function, a group has a cell for each of the trial function, and a cell has terms. Each list ends where that of
/// the next item starts. A term's number is its slot.
struct TermsView {
    struct Part {
        int offset;  // in the tiles of a pair
        int first_group;
        int first_term;
    };
    struct Group {
        int test;
        int first_cell;
    };
    struct Cell {
        int trial;
        int first_term;
    };
    struct Term {
        Factor test;
        Factor trial;
        double factor;  // of a harmonic: the powers of i k
    };

    const Part* parts;
    const Group* groups;
    const Cell* cells;
    const Term* terms;
    int part_count;
    int term_count;
    int pair_size;  // the doubles of one pair of nodes
};

/// The results of one purpose that are not zero for this model.
std::vector<const Result*> live_results(const Model& model, const Toroidal& toroidal, Purpose purpose);

class Terms {
public:
    Terms(const Form& form, Purpose purpose, std::vector<const Result*> results, const std::vector<Block>& blocks,
          const Toroidal& toroidal);

    const PointProgram& program() const { return program_; }
    TermsView view() const;
    /// Of one element's sum-factorised integration.
    double multiply_adds() const { return multiply_adds_; }

private:
    PointProgram program_;
    exec::Array<TermsView::Part> parts_;
    exec::Array<TermsView::Group> groups_;
    exec::Array<TermsView::Cell> cells_;
    exec::Array<TermsView::Term> terms_;
    int pair_size_;
    double multiply_adds_ = 0;
};

}  // namespace flumen::xmhd
