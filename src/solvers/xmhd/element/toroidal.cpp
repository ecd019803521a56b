#include "solvers/xmhd/element/toroidal.hpp"

#include <complex>
#include <numbers>

#include "solvers/xmhd/element/patches.hpp"

namespace flumen::xmhd {
namespace {

/// `s` and `weight` are shares of a wedge.
void set_slice(Toroidal& toroidal, int slice, double s, double weight) {
    constexpr double hermite[4][4]{{1, 0, -3, 2}, {0, 1, -2, 1}, {0, 0, 3, -2}, {0, 0, -1, 1}};
    const double width = toroidal.period / toroidal.planes;
    toroidal.angle[slice] = s * width;
    toroidal.weight[slice] = weight * width;
    for (int k = 0; k < 4; ++k) {
        const double* c = hermite[k];
        toroidal.shape[slice][0][k] = c[0] + s * (c[1] + s * (c[2] + s * c[3]));
        toroidal.shape[slice][1][k] = (c[1] + s * (2 * c[2] + 3 * s * c[3])) / width;
        toroidal.shape[slice][2][k] = (2 * c[2] + 6 * s * c[3]) / (width * width);
    }
}

}  // namespace

Toroidal Toroidal::uniform(bool torus, double period) {
    return {.torus = torus, .period = period, .weight = {period}, .shape = {{{1}}}};
}

Toroidal Toroidal::of_harmonic(bool torus, double period, int n) {
    const double k = 2 * std::numbers::pi * n / period;
    Toroidal toroidal{.kind = harmonic, .torus = torus, .period = period, .wavenumber = k, .depth = 2, .slices = 2};
    toroidal.angle[1] = n == 0 ? 0 : -std::numbers::pi / (2 * k);
    toroidal.weight[0] = toroidal.weight[1] = n == 0 ? period : period / 2;
    std::complex<double> factor = 1;
    for (int order = 0; order < 3; ++order, factor *= std::complex(0.0, k)) {
        toroidal.shape[0][order][0] = toroidal.shape[1][order][1] = factor.real();
        toroidal.shape[0][order][1] = -factor.imag();
        toroidal.shape[1][order][0] = factor.imag();
    }
    return toroidal;
}

Toroidal Toroidal::of_wedges(bool torus, double period, int planes) {
    Toroidal toroidal{
        .kind = wedges, .torus = torus, .period = period, .planes = planes, .depth = 2, .sides = 2, .slices = 5};
    int slice = 0;
    for (const auto& [s, weight] : gauss_legendre(most_slices)) set_slice(toroidal, slice++, s, weight);
    return toroidal;
}

int Toroidal::plane_before(double phi) const {
    return (static_cast<int>(std::floor(phi / period * planes)) % planes + planes) % planes;
}

Toroidal Toroidal::cut_at(double phi) const {
    Toroidal cut = *this;
    cut.slices = 1;
    set_slice(cut, 0, phi / period * planes - std::floor(phi / period * planes), 1);
    return cut;
}

}  // namespace flumen::xmhd
