// How fields vary along φ: not at all, as one harmonic exp(i k φ), or as cubics between planes.
#pragma once

#include "config/portable.hpp"

namespace flumen::xmhd {

struct Toroidal {
    enum Kind : int { axisymmetric, harmonic, wedges };
    static constexpr int most_slices = 5;

    static Toroidal uniform(bool torus, double period);
    static Toroidal of_harmonic(bool torus, double period, int n);
    static Toroidal of_wedges(bool torus, double period, int planes);

    /// Of wedges: the plane on which the one that holds this angle starts, and that one with a single slice there.
    int plane_before(double phi) const;
    Toroidal cut_at(double phi) const;

    FLUMEN_INLINE double phi(int plane, int slice) const { return plane * period / planes + angle[slice]; }

    Kind kind = axisymmetric;
    bool torus = false;  // else R = 1, and φ is a length
    double period = 1;
    double wavenumber = 0;
    int planes = 1;
    /// Sets of six unknowns at a node: real and imaginary parts, or u and Δφ ∂u/∂φ.
    int depth = 1;
    /// The planes that an element touches.
    int sides = 1;

    // An element is sampled in slices: the Gauss points of a wedge, or where a harmonic shows its two parts.
    int slices = 1;
    double angle[most_slices]{};  // from the element's first plane
    double weight[most_slices]{};
    /// [slice][derivatives along φ][side * depth + set]: the toroidal shape functions.
    double shape[most_slices][3][4]{};
};

}  // namespace flumen::xmhd
