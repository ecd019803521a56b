// The spectral form of f, which takes J as B:
//     f = (m / 2 pi tau)^1.5 exp(-s^2/2 - y) sum N[j][p] H_p(s) L_j(y),   s = v sqrt(m / tau),   y = mu B / tau.
// H_p = He_p / sqrt(p!) and Laguerre's L_j are orthonormal, so N[j][p] is the integral of f H_p L_j.
#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include "solvers/gk/mesh/velocity.hpp"

namespace flumen::gk {

namespace ladder {
/// What joins a moment to its neighbours: p, j, sqrt(p) and sqrt(p (p - 1)); then the same of the moments 1, 1 and 2
/// above it, or zero where there is none; and its share of the highest moments' damping.
enum : int { p, j, root, pair, j_above, root_above, pair_above, damping, count };
}  // namespace ladder

inline constexpr int most_laguerre = 32;

/// A point's moments of one species are one row, whose lanes are j `hermite` + p.
struct Spectrum {
    int hermite = 0;  // zero where f is on a grid
    int laguerre = 0;
    const double* ladders = nullptr;

    FLUMEN_INLINE bool is_used() const { return hermite > 0; }
    FLUMEN_INLINE int size() const { return hermite * laguerre; }
    FLUMEN_INLINE const double* operator[](int which) const { return ladders + which * size(); }
};

/// As [ladder][lane].
std::vector<double> ladders_of(const Spectrum& spectrum);

FLUMEN_INLINE double reference_temperature(const SpeciesView& kind) {
    return kind.mass * kind.thermal_speed * kind.thermal_speed;
}

/// Calls `visit(p, value)` with the moments in s of exp(-(s - mean)^2 / 2 (1 + excess)), normalised. With an excess of
/// -1 they are H_p(mean).
template <class Visit>
FLUMEN_INLINE void each_hermite(int count, double mean, double excess, const Visit& visit) {
    double value = 1;
    double before = 0;  // times sqrt(p)
    for (int p = 0; p < count; ++p) {
        visit(p, value);
        const double root = std::sqrt(p + 1.0);
        const double next = (mean * value + excess * before) / root;
        before = root * value;
        value = next;
    }
}

/// Calls `visit(j, L_j(y))`.
template <class Visit>
FLUMEN_INLINE void each_laguerre(int count, double y, const Visit& visit) {
    double value = 1;
    double before = 0;
    for (int j = 0; j < count; ++j) {
        visit(j, value);
        const double next = ((2 * j + 1 - y) * value - j * before) / (j + 1);
        before = value;
        value = next;
    }
}

/// One species at one point. `Row` is anything that gives the moments by their lanes.
template <class Row = const double*>
struct Expansion {
    Spectrum spectrum;
    Row row;
    double speed;     // v / s
    double mu_scale;  // mu / y

    FLUMEN_INLINE Expansion(const Spectrum& of, const SpeciesView& kind, double field, Row moments)
        : spectrum(of), row(moments), speed(kind.thermal_speed), mu_scale(reference_temperature(kind) / field) {}

    /// The integral of f v^a mu^b, for a up to 4 and b up to 2.
    FLUMEN_INLINE double moment(int a, int b) const {
        if (b == 0) return in_v(a, 0);
        if (b == 1) return mu_scale * (in_v(a, 0) - in_v(a, 1));
        return 2 * mu_scale * mu_scale * (in_v(a, 0) - 2 * in_v(a, 1) + (spectrum.laguerre > 2 ? in_v(a, 2) : 0));
    }

    FLUMEN_INLINE double at(double v, double mu) const {
        const double s = v / speed;
        const double y = mu / mu_scale;
        double sum = 0;
        each_laguerre(spectrum.laguerre, y, [&](int j, double in_y) {
            each_hermite(spectrum.hermite, s, -1,
                         [&](int p, double in_s) { sum += in_y * in_s * row[j * spectrum.hermite + p]; });
        });
        const double width = std::sqrt(2 * std::numbers::pi) * speed;
        return sum * std::exp(-s * s / 2 - y) / (width * width * width);
    }

private:
    FLUMEN_INLINE double in_v(int a, int j) const {
        constexpr double root_2 = std::numbers::sqrt2;
        constexpr double root_6 = root_2 * std::numbers::sqrt3;
        const int first = j * spectrum.hermite;
        const double square = speed * speed;
        if (a == 0) return row[first];
        if (a == 1) return speed * row[first + 1];
        if (a == 2) return square * (row[first] + root_2 * row[first + 2]);
        if (a == 3) return square * speed * (3 * row[first + 1] + root_6 * row[first + 3]);
        return square * square *
               (3 * row[first] + 6 * root_2 * row[first + 2] +
                (spectrum.hermite > 4 ? 2 * root_6 * row[first + 4] : 0));
    }
};

struct QuadratureNode {
    double at;
    double weight;
};

/// Gauss's rule for integrals over all s of functions that fall as exp(-s^2/2). The nodes rise.
std::vector<QuadratureNode> hermite_nodes(int count);

}  // namespace flumen::gk
