// The field of coils, which is kept apart from the unknowns: a table at the points, and no current.
#pragma once

#include <array>
#include <complex>
#include <functional>

#include "solvers/xmhd/mesh/mesh.hpp"

namespace flumen::xmhd {

/// It is `steady` + Re(`wave` exp(i k φ)), along R, φ and Z.
struct AppliedValue {
    std::array<double, 3> steady{};
    double flux = 0;  // of the steady part
    std::array<std::complex<double>, 3> wave{};

    /// In the order of `Applied::Row`.
    std::array<double, 10> rows() const {
        return {steady[0],      steady[1],      steady[2],      wave[0].real(), wave[1].real(),
                wave[2].real(), wave[0].imag(), wave[1].imag(), wave[2].imag(), flux};
    }
};

struct AppliedField {
    std::function<AppliedValue(Xz)> at;  // empty for none
    double wavenumber = 0;
};

struct Applied {
    /// What forms may read; the first two are vectors. In a linear run the wave is apart from the field.
    enum Input : int { field = 0, wave = 3, flux = 6, cos_phi, sin_phi };
    /// The rows of the table.
    enum Row : int { steady_row = 0, real_row = 3, imaginary_row = 6, flux_row = 9, rows };

    const double* table;  // [patch][Row][row], or null
    double wavenumber;
};

}  // namespace flumen::xmhd
