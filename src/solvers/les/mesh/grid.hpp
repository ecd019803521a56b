// The staggered grid: Fourier modes or sites in x and y, planes in z, and the slab of planes that a rank owns.
// Plane k of u, v, p and θ is the centre at (k + 1/2) dz; plane k of w is the face at k dz.
#pragma once

#include <numbers>

#include "config/portable.hpp"
#include "exec/device.hpp"

namespace flumen::les {

/// The doubles in a CPU's widest vector. A GPU thread has one.
inline constexpr int lanes = exec::on_gpu ? 1 : __BIGGEST_ALIGNMENT__ / sizeof(double);
/// Rows are transformed two a lane, as real and imaginary parts, so their sites are stored interleaved.
inline constexpr int rows_together = 2 * lanes;
/// The planes that a slab keeps of each neighbour.
inline constexpr int halo_depth = 2;

inline constexpr double degree = std::numbers::pi / 180;

/// `value` mod `period`, never negative.
FLUMEN_INLINE int wrapped(int value, int period) {
    const int rest = value % period;
    return rest < 0 ? rest + period : rest;
}

/// Planes from `first` up to, but not including, `end`.
struct Range {
    int first = 0;
    int end = 0;

    FLUMEN_INLINE int count() const { return larger(0, end - first); }
    FLUMEN_INLINE bool holds(int k) const { return k >= first && k < end; }
    FLUMEN_INLINE Range within(Range other) const { return {larger(first, other.first), smaller(end, other.end)}; }
    FLUMEN_INLINE Range widened(int below, int above) const { return {first - below, end + above}; }
};

/// The modes with kx index below `columns` and |ky index| below `rows`.
struct Band {
    int columns = 0;
    int rows = 0;
};

struct Grid {
    int nx = 0, ny = 0, nz = 0;
    double lx = 0, ly = 0, lz = 0;
    double dx = 0, dy = 0, dz = 0;
    double kx_step = 0, ky_step = 0;
    /// A fringe mixes the Nyquist column of the tendencies into other modes, so only then is that column kept.
    bool keeps_nyquist = false;
    Range slab;  // this rank's cells

    FLUMEN_INLINE Range all_cells() const { return {0, nz}; }
    FLUMEN_INLINE Range all_faces() const { return {0, nz + 1}; }
    FLUMEN_INLINE Range inner_faces() const { return {1, nz}; }
    /// A rank owns the face below each of its cells, and the last rank the top as well.
    FLUMEN_INLINE Range own_planes() const { return {slab.first, slab.end == nz ? nz + 1 : slab.end}; }
    FLUMEN_INLINE double centre_height(int k) const { return (k + 0.5) * dz; }

    // A plane of modes is `ny` rows of `width()`: kx from 0 on, and ky in the order 0, 1, ..., -1.
    FLUMEN_INLINE int width() const { return nx / 2 + (keeps_nyquist ? 2 : 0); }
    FLUMEN_INLINE int modes() const { return ny * width(); }
    FLUMEN_INLINE Band resolved_band() const { return {nx / 2, ny / 2}; }
    FLUMEN_INLINE Band stored_band() const { return {nx / 2 + (keeps_nyquist ? 1 : 0), ny / 2}; }
    FLUMEN_INLINE int signed_row(int row) const { return row <= ny / 2 ? row : row - ny; }

    // The last group of a plane of sites may have spare rows. They pass for the last row, and nothing depends on them.
    FLUMEN_INLINE int row_groups() const { return (ny + rows_together - 1) / rows_together; }
    FLUMEN_INLINE int sites() const { return row_groups() * rows_together * nx; }
    FLUMEN_INLINE int site(int i, int j) const {
        return (j / rows_together * nx + i) * rows_together + j % rows_together;
    }
    FLUMEN_INLINE int column_of(int site) const { return site / rows_together % nx; }
    FLUMEN_INLINE int row_of(int site) const {
        return smaller(site / (rows_together * nx) * rows_together + site % rows_together, ny - 1);
    }
};

}  // namespace flumen::les
