// The Laplacian of the Poisson solver, by groups of 2 x 2 x 2 cells (2 x 2 in 2D): the children of one coarser cell.
#pragma once

#include <type_traits>

#include "exec/for_each.hpp"
#include "exec/lanes.hpp"
#include "solvers/amr/elliptic/leaf_grid.hpp"

namespace flumen::amr {

/// One over the distance, in cells, to the value beyond a face. At a wall that value is zero.
inline constexpr double toward_wall = 2;
inline constexpr double toward_coarser = 2.0 / 3;
inline constexpr double toward_finer = 4.0 / 3;

struct PoissonGrid : LeafGrid {
    /// The fine cells on a coarse face all take its flux (Losasso et al. 2006), which makes the Laplacian symmetric.
    /// Otherwise the flux varies along that face, which makes the gradient there of second order.
    bool is_symmetric = false;

    FLUMEN_INLINE Real3 inverse_spacing(int leaf) const {
        return tree.geometry.inverse_spacing(tree.leaves[leaf].key.level + shift - tree.geometry.block_shift);
    }
    FLUMEN_INLINE PoissonGrid coarser() const { return {{tree, shift - 1}, is_symmetric}; }
};

FLUMEN_INLINE bool is_same_level(Beside beside) { return beside == Beside::local || beside == Beside::remote; }

/// With several lanes, it stands for so many octets that follow each other along x.
template <int dimensions, int lanes = 1>
struct Octet {
    static constexpr int size = 1 << dimensions;
    using L = exec::Lanes<lanes>;
    using Doubles = L::Doubles;
    using Values = Vec<Doubles, size>;

    const PoissonGrid& grid;
    int number;  // the index of its parent on the coarser grid
    int leaf;
    Int3 at;  // of its first cell
    int first;

    FLUMEN_KERNEL Octet(const PoissonGrid& on, int parent) : grid(on), number(parent) {
        const int shift = on.shift - 1;
        const int mask = (1 << shift) - 1;
        leaf = number >> shift * dimensions;
        at = {2 * (number & mask), 2 * (number >> shift & mask),
              dimensions == 3 ? 2 * (number >> 2 * shift & mask) : 0};
        first = on.index(leaf, at);
    }

    FLUMEN_KERNEL int offset(int cell) const {
        return (cell & 1) + (((cell >> 1 & 1) + (cell >> 2 << grid.shift)) << grid.shift);
    }
    FLUMEN_KERNEL Int3 place(int cell) const {
        return {at[0] + (cell & 1), at[1] + (cell >> 1 & 1), at[2] + (cell >> 2)};
    }

    FLUMEN_KERNEL Values load(const double* x) const {
        Values values;
        FLUMEN_UNROLL
        for (int cell = 0; cell < size; cell += 2) {
            const auto pair = L::load_pairs(x + (first + offset(cell)));
            prefetch(x + (first + offset(cell)));
            values[cell] = pair[0];
            values[cell + 1] = pair[1];
        }
        return values;
    }

    /// `block` is where the leaf's values start.
    FLUMEN_KERNEL void store_in(double* block, const Values& values) const {
        FLUMEN_UNROLL
        for (int cell = 0; cell < size; cell += 2) {
            double* target = block + (grid.index(0, at) + offset(cell));
            L::store_pairs(target, values[cell], values[cell + 1]);
            prefetch(target);
        }
    }
    FLUMEN_KERNEL void store(double* x, const Values& values) const { store_in(x + grid.index(leaf, {}), values); }

    FLUMEN_KERNEL bool is_outer(int face) const {
        return at[face / 2] == face % 2 * (grid.edge() - (face < 2 ? 2 * lanes : 2));
    }
    /// The only lane whose neighbour across that face along x is not another lane.
    FLUMEN_KERNEL static int end_lane(int side) { return side * (lanes - 1); }

    /// Calls `add(axis, cell, rise, stiffer)` with terms that add up, for each cell and axis, to the rise of x over
    /// one cell's length out of the octet, and to what that depends on the cell's own value beyond the usual 1.
    template <class Add>
    FLUMEN_KERNEL void foreach_rise(const double* x, const Values& own, const Add& add) const {
        static_assert(lanes == 1);
        const int unusual = usual_rises(x, own, [&](int axis, int cell, double rise) { add(axis, cell, rise, 0.0); });
        if (unusual != 0) unusual_rises(x, own, unusual, add);
    }

    FLUMEN_KERNEL static double mean_on_face(const Values& values, int axis, int side) {
        double sum = 0;
        FLUMEN_UNROLL
        for (int cell = 0; cell < size; ++cell) sum += (cell >> axis & 1) == side ? values[cell] : 0;
        return 2.0 / size * sum;
    }

    struct Row {
        Values laplacian;
        Values diagonal;  // its size
    };

    FLUMEN_KERNEL Row row(const double* x, const Values& own) const {
        Real3 factor = grid.inverse_spacing(leaf);
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) factor[axis] *= factor[axis];
        Row row{};
        FLUMEN_UNROLL
        for (int cell = 0; cell < size; ++cell) {
            row.diagonal[cell] = L::spread(2 * (factor[0] + factor[1] + factor[2]));
            FLUMEN_UNROLL
            for (int axis = 0; axis < dimensions; ++axis)
                row.laplacian[cell] += factor[axis] * (own[cell ^ 1 << axis] - own[cell]);
        }
        const int unusual =
            usual_rises(x, own, [&](int axis, int cell, Doubles rise) { row.laplacian[cell] += factor[axis] * rise; });
        for (int lane = 0; lane < lanes && unusual != 0; ++lane) {
            const int faces = unusual & ~(int{lane != end_lane(0)} | int{lane != end_lane(1)} << 1);
            if (faces == 0) continue;
            const Octet<dimensions> one(grid, number + lane);
            Vec<double, size> values;
            FLUMEN_UNROLL
            for (int cell = 0; cell < size; ++cell) values[cell] = L::get(own[cell], lane);
            one.unusual_rises(x, values, faces, [&](int axis, int cell, double rise, double stiffer) {
                L::set(row.laplacian[cell], lane, L::get(row.laplacian[cell], lane) + factor[axis] * rise);
                L::set(row.diagonal[cell], lane, L::get(row.diagonal[cell], lane) + factor[axis] * stiffer);
            });
        }
        return row;
    }

private:
    template <int, int>
    friend struct Octet;

    /// A CPU does not foresee loads from so many rows at once. This asks for those of a later plane.
    FLUMEN_KERNEL void prefetch([[maybe_unused]] const double* from, [[maybe_unused]] int count = 2 * lanes) const {
        if constexpr (lanes > 1)
            for (int n = 0; n < count; n += 8) __builtin_prefetch(from + (4 << 2 * grid.shift) + n, 0, 2);
    }

    /// Towards cells of the same level, with no branch between the loads. Returns a bit for each other face.
    template <class Add>
    FLUMEN_KERNEL int usual_rises(const double* x, const Values& own, const Add& add) const {
        int unusual = 0;
        FLUMEN_UNROLL
        for (int face = 0; face < 2 * dimensions; ++face) {
            const int axis = face / 2;
            const int side = face % 2;
            const int step = (2 * side - 1) * (1 << grid.shift * axis);
            const bool is_usual = is_same_level(grid.beside(leaf, face));
            const int across = (grid.neighbor(leaf, face) - leaf) * (1 << grid.cell_shift()) - (grid.edge() - 1) * step;
            const double* beyond = x + (first + (is_outer(face) ? (is_usual ? across : 0) : step));
            unusual |= static_cast<int>(is_outer(face) && !is_usual) << face;
            FLUMEN_UNROLL
            for (int cell = 0; cell < size; ++cell) {
                if ((cell >> axis & 1) != side) continue;
                if (axis == 0) {
                    if (is_outer(face)) prefetch(beyond + offset(cell) + 2 * end_lane(side), 1);
                    Doubles other = L::neighbors(own[cell ^ 1], side);
                    L::set(other, end_lane(side), beyond[offset(cell) + 2 * end_lane(side)]);
                    add(axis, cell, other - own[cell]);
                } else if (cell % 2 == 0) {
                    const auto pair = L::load_pairs(beyond + offset(cell));
                    add(axis, cell, pair[0] - own[cell]);
                    add(axis, cell | 1, pair[1] - own[cell | 1]);
                }
            }
        }
        return unusual;
    }

    template <class Add>
    FLUMEN_KERNEL void unusual_rises(const double* x, const Values& own, int unusual, const Add& add) const {
        at_jumps_and_walls<0>(x, own, unusual, add);
        at_jumps_and_walls<1>(x, own, unusual, add);
        if constexpr (dimensions == 3) at_jumps_and_walls<2>(x, own, unusual, add);
    }

    /// At most one face along an axis lies outside the block, but for blocks of a single octet.
    template <int axis, class Add>
    FLUMEN_KERNEL void at_jumps_and_walls(const double* x, const Values& own, int unusual, const Add& add) const {
        FLUMEN_UNROLL
        for (int side = 0; side < 2; ++side) {
            if ((unusual >> (2 * axis + side) & 1) == 0) continue;
            const Beside beside = grid.beside(leaf, 2 * axis + side);
            Values beyond{};
            if (beside == Beside::coarser) from_coarser<axis>(x, own, side, beyond);
            if (beside == Beside::finer) from_finer<axis>(x, side, beyond);
            const double weight =
                beside == Beside::wall ? toward_wall : (beside == Beside::coarser ? toward_coarser : toward_finer);
            FLUMEN_UNROLL
            for (int cell = 0; cell < size; ++cell)
                if ((cell >> axis & 1) == side) add(axis, cell, weight * (beyond[cell] - own[cell]), weight - 1);
        }
    }

    /// The coarse value, moved along the face to each fine cell. The moves cancel, so the fluxes match.
    template <int axis>
    FLUMEN_KERNEL void from_coarser(const double* x, const Values& own, int side, Values& beyond) const {
        const int child = grid.tree.leaves[leaf].key.child_number();
        const int last = grid.edge() - 1;
        Int3 there{};
        FLUMEN_UNROLL
        for (int along = 0; along < dimensions; ++along)
            there[along] = along == axis ? (1 - side) * last : ((child >> along & 1) * grid.edge() + at[along]) / 2;
        const double* coarse = x + grid.index(grid.neighbor(leaf, 2 * axis + side), there);
        FLUMEN_UNROLL
        for (int cell = 0; cell < size; ++cell)
            beyond[cell] = *coarse + (grid.is_symmetric ? own[cell] - mean_on_face(own, axis, side) : 0);
        if (grid.is_symmetric) return;
        FLUMEN_UNROLL
        for (int along = 0; along < dimensions; ++along) {
            if (along == axis) continue;
            // From the parabola through the three nearest cells of that block, or from the only two.
            const int step = 1 << grid.shift * along;
            const int off = last == 1 ? there[along] - 1 : int{there[along] == last} - int{there[along] == 0};
            const double* middle = coarse - off * step;
            const double below = middle[0] - middle[-step];
            const double above = last == 1 ? below : middle[step] - middle[0];
            const double slope = 0.5 * (below + above) + off * (above - below);
            FLUMEN_UNROLL
            for (int cell = 0; cell < size; ++cell) beyond[cell] += ((cell >> along & 1) != 0 ? 0.25 : -0.25) * slope;
        }
    }

    /// The mean of the fine cells that touch each cell.
    template <int axis>
    FLUMEN_KERNEL void from_finer(const double* x, int side, Values& beyond) const {
        FLUMEN_UNROLL
        for (int cell = 0; cell < size; ++cell) {
            if ((cell >> axis & 1) != side) continue;
            int child = (1 - side) << axis;
            Int3 there = place(cell);
            FLUMEN_UNROLL
            for (int along = 0; along < dimensions; ++along) {
                if (along != axis) child |= 2 * there[along] >> grid.shift << along;
                there[along] = (along == axis ? side - 1 : 2 * there[along]) & (grid.edge() - 1);
            }
            const double* fine =
                x + grid.index(grid.tree.finer_neighbor(leaf, direction_of_face(2 * axis + side), child), there);
            FLUMEN_UNROLL
            for (int piece = 0; piece < size; ++piece)
                if ((piece >> axis & 1) == 0) beyond[cell] += 2.0 / size * fine[offset(piece)];
        }
    }
};

/// Calls `launch(lanes)` with the most lanes, as a type, that a row of the grid fills.
template <int lanes = exec::most_lanes, class Launch>
void with_lanes(const PoissonGrid& grid, const Launch& launch) {
    if constexpr (lanes > 1) {
        if (2 * lanes > grid.edge()) return with_lanes<lanes / 2>(grid, launch);
    }
    launch(std::integral_constant<int, lanes>{});
}

/// Calls `body(number)` for each octet of this rank, or for the first of each `lanes`.
template <int lanes = 1, class Body>
void foreach_octet(const char* name, const PoissonGrid& grid, const Body& body) {
    exec::for_each(name, (std::int64_t{grid.tree.count} << grid.coarser().cell_shift()) / lanes,
                   [=] FLUMEN_DEVICE(int n) { body(lanes * n); });
}

/// Calls `body(team, first, count)` for runs of octets that each lie in one leaf.
template <class Body>
void foreach_octet_run(const char* name, const PoissonGrid& grid, const Body& body) {
    const int in_leaf = 1 << grid.coarser().cell_shift();
    const int count = smaller(in_leaf, 512);
    exec::for_each_tile(name, grid.tree.count * (in_leaf / count), {.gpu_threads = larger(32, smaller(count, 128))},
                        [=] FLUMEN_DEVICE(const exec::Team& team) { body(team, team.tile * count, count); });
}

}  // namespace flumen::amr
