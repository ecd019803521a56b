// Small dense systems, one for each cell of a block, in a team's scratch memory. A GPU gives each row of each cell a
// thread; a CPU takes the rows in turn, and the cells as the lanes of a vector. Include this only in KERNELS.
#pragma once

#include "exec/for_each.hpp"
#include "exec/lanes.hpp"

namespace flumen::edge {

#ifdef __CUDACC__
inline constexpr int lanes = 8;
using Pack = double;
FLUMEN_KERNEL Pack inverse_root(Pack x) { return exec::root_of_ratio(1, x); }
#else
inline constexpr int lanes = exec::most_lanes;
using Pack = exec::Lanes<lanes>::Doubles;
FLUMEN_KERNEL Pack inverse_root(Pack x) {
    for (int lane = 0; lane < lanes; ++lane) x[lane] = 1 / std::sqrt(x[lane]);
    return x;
}
#endif

/// The numbered values of one cell.
struct CellSlots {
    double* data;

    FLUMEN_KERNEL double& operator[](int slot) const { return data[slot * lanes]; }
};

/// Those of all the cells that one thread has.
struct PackSlots {
    double* data;

    FLUMEN_KERNEL Pack& operator[](int slot) const { return *reinterpret_cast<Pack*>(data + slot * lanes); }
};

FLUMEN_INLINE constexpr int triangle(int rows) { return rows * (rows + 1) / 2; }

/// The slots of a symmetric matrix's lower triangle, and after it those of the right sides as further rows.
struct Packed {
    int start;
    int size;
    int sides;

    FLUMEN_INLINE int row(int r) const { return start + (r < size ? triangle(r) : triangle(size) + (r - size) * size); }
    FLUMEN_INLINE int side(int which) const { return row(size + which); }
    FLUMEN_INLINE int end() const { return side(sides); }
};

/// Each loop ends with a barrier.
class Batch {
public:
    FLUMEN_KERNEL Batch(const exec::Team& team, int cells) : team_(team), cells_(cells), scratch_(team.scratch) {
        const std::size_t unaligned = -reinterpret_cast<std::uintptr_t>(scratch_) % sizeof(Pack) / sizeof(double);
        if (!exec::on_gpu) scratch_ += unaligned;
    }

    /// Calls `body(row, cell, slots)`. Lanes beyond the last cell repeat it, unless the body `stores`.
    template <bool stores = false, class Body>
    FLUMEN_KERNEL void cells(int rows, const Body& body) const {
        const auto call = [&](int row, int lane) {
            const int cell = team_.tile * lanes + lane;
            if (!stores || cell < cells_) body(row, smaller(cell, cells_ - 1), CellSlots{scratch_ + lane});
        };
#ifdef __CUDACC__
        team_.for_each(rows * lanes, [&](unsigned i) { call(i / lanes, i % lanes); });
#else
        for (int row = 0; row < rows; ++row) team_.for_each(lanes, [&](int lane) { call(row, lane); });
#endif
        team_.barrier();
    }

    /// Calls `body(row, slots)`.
    template <class Body>
    FLUMEN_KERNEL void rows(int first, int last, const Body& body) const {
#ifdef __CUDACC__
        team_.for_each((last - first) * lanes,
                       [&](unsigned i) { body(first + static_cast<int>(i / lanes), PackSlots{scratch_ + i % lanes}); });
#else
        for (int row = first; row < last; ++row) body(row, PackSlots{scratch_});
#endif
        team_.barrier();
    }

    /// Replaces the right sides with the solutions, by Cholesky's method. The diagonal keeps the pivots' inverses.
    FLUMEN_KERNEL void solve(const Packed& system) const {
        rows(0, 1, [&](int, PackSlots s) { s[system.start] = inverse_root(s[system.start]); });
        for (int column = 0; column < system.size; ++column) {
            const int pivot = system.row(column);
            rows(column + 1, system.size + system.sides, [&](int r, PackSlots s) {
                const int row = system.row(r);
                Pack sums[2] = {s[row + column], column % 2 == 1 ? s[row] * s[pivot] : Pack{}};
                for (int k = column % 2; k < column; k += 2) {
                    sums[0] -= s[row + k] * s[pivot + k];
                    sums[1] += s[row + k + 1] * s[pivot + k + 1];
                }
                const Pack entry = (sums[0] - sums[1]) * s[pivot + column];
                s[row + column] = entry;
                if (r >= system.size) return;
                const Pack left = s[row + r] - entry * entry;
                s[row + r] = r == column + 1 ? inverse_root(left) : left;
            });
        }
        for (int column = system.size - 1; column > 0; --column) {
            const int pivot = system.row(column);
            rows(0, column, [&](int r, PackSlots s) {
                const Pack entry = s[pivot + r] * s[pivot + column];
                for (int side = system.side(0); side < system.end(); side += system.size)
                    s[side + r] -= entry * s[side + column];
            });
        }
        rows(0, system.size, [&](int r, PackSlots s) {
            for (int side = system.side(0); side < system.end(); side += system.size)
                s[side + r] *= s[system.row(r) + r];
        });
    }

private:
    exec::Team team_;
    int cells_;
    double* scratch_;
};

/// Runs `body(batch)` for blocks of cells, each of which has `slots` values and systems of up to `rows` rows.
template <class Body>
void for_each_batch(const char* name, int cells, int slots, int rows, const Body& body) {
    const exec::TileShape shape{(slots + 1) * lanes, smaller((rows * lanes + 31) / 32 * 32, 256)};
    exec::for_each_tile(name, (cells + lanes - 1) / lanes, shape,
                        [=] FLUMEN_DEVICE(const exec::Team& team) { body(Batch(team, cells)); });
}

}  // namespace flumen::edge
