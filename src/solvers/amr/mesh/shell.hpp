// The exact volume and areas of a cell in (r, θ, φ). Those of a cell are the sums of its children's.
#pragma once

#include <cmath>

#include "solvers/amr/mesh/geometry.hpp"

namespace flumen::amr {

/// With `levered`, each measure is weighted by the distance from the axis: momentum along φ that is updated by those
/// conserves the angular momentum.
class ShellCell {
public:
    FLUMEN_INLINE ShellCell(const Geometry& geometry, const BlockKey& key, const Int3& at)
        : radius_(geometry.position(key, at)[0]),
          angle_(geometry.position(key, at)[1]),
          height_(geometry.spacing(key.level, 0)),
          width_(geometry.spacing(key.level, 1)),
          turn_(geometry.dimensions == 3 ? geometry.spacing(key.level, 2) : 2 * 3.14159265358979323846) {}

    FLUMEN_INLINE double volume(bool levered = false) const {
        return radial(2 + int{levered}) * polar(1 + int{levered}) * turn_;
    }

    FLUMEN_INLINE double area(int face, bool levered = false) const {
        const double side = face % 2 - 0.5;
        const double radius = radius_ + side * height_;
        const double sine = std::sin(angle_ + side * width_);
        if (face < 2) return radius * radius * (levered ? radius : 1) * polar(1 + int{levered}) * turn_;
        return radial(1 + int{levered}) * (face < 4 ? sine * (levered ? sine : 1) * turn_ : polar(int{levered}));
    }

    /// The means that make a uniform pressure exert no force.
    FLUMEN_INLINE double inverse_radius() const { return radial(1) / radial(2); }
    FLUMEN_INLINE double cotangent() const { return 1 / std::tan(angle_); }

private:
    /// ∫ rⁿ dr, for n from 1 to 3.
    FLUMEN_INLINE double radial(int n) const {
        const double bend = height_ * height_ / 12;
        return height_ *
               (n == 1 ? radius_ : (n == 2 ? radius_ * radius_ + bend : radius_ * (radius_ * radius_ + 3 * bend)));
    }
    /// ∫ sinⁿθ dθ, for n up to 2.
    FLUMEN_INLINE double polar(int n) const {
        if (n == 0) return width_;
        return n == 1 ? 2 * std::sin(angle_) * std::sin(0.5 * width_)
                      : 0.5 * (width_ - std::cos(2 * angle_) * std::sin(width_));
    }

    double radius_;
    double angle_;
    double height_;
    double width_;
    double turn_;
};

FLUMEN_INLINE double volume_of(const Geometry& geometry, const BlockKey& key, const Int3& at) {
    return geometry.is_shell ? ShellCell(geometry, key, at).volume() : geometry.cell_volume(key.level);
}

FLUMEN_INLINE double area_of(const Geometry& geometry, const BlockKey& key, const Int3& at, int face) {
    if (geometry.is_shell) return ShellCell(geometry, key, at).area(face);
    return geometry.cell_volume(key.level) / geometry.spacing(key.level, face / 2);
}

/// One over the length of a cell along each axis.
FLUMEN_INLINE Real3 inverse_lengths(const Geometry& geometry, const BlockKey& key, const Int3& at) {
    const Real3 inverse = geometry.inverse_spacing(key.level);
    if (!geometry.is_shell) return inverse;
    const Real3 place = geometry.position(key, at);
    return {inverse[0], inverse[1] / place[0], inverse[2] / (place[0] * std::fabs(std::sin(place[1])))};
}

FLUMEN_INLINE double longest_edge(const Geometry& geometry, const BlockKey& key, const Int3& at) {
    if (!geometry.is_shell) return geometry.cell_size(key.level);
    const Real3 inverse = inverse_lengths(geometry, key, at);
    return 1 / smaller(inverse[0], geometry.dimensions == 3 ? smaller(inverse[1], inverse[2]) : inverse[1]);
}

/// The share of each child in the volume of the cell `at`.
template <int children>
FLUMEN_INLINE Vec<double, children> child_shares(const Geometry& geometry, const BlockKey& key, const Int3& at,
                                                 bool levered) {
    Vec<double, children> shares;
    const double whole = geometry.is_shell ? ShellCell(geometry, key, at).volume(levered) : 1;
    FLUMEN_UNROLL
    for (int child = 0; child < children; ++child) {
        const Int3 fine{2 * at[0] + (child & 1), 2 * at[1] + (child >> 1 & 1), 0};
        shares[child] =
            !geometry.is_shell
                ? 1.0 / children
                : (child < 4 ? ShellCell(geometry, key.child(0), fine).volume(levered) / whole : shares[child & 3]);
    }
    return shares;
}

}  // namespace flumen::amr
