// Single planes between modes and plain rows of values, for the start of a run and for its snapshots.
#pragma once

#include "linalg/fft/real_fft.hpp"
#include "solvers/les/mesh/storage.hpp"

namespace flumen::les {

class PlaneTransform {
public:
    explicit PlaneTransform(const Grid& grid);

    /// Drops both Nyquist lines.
    void to_modes(const double* values, Complex* modes);
    void to_values(const Complex* modes, double* values);

private:
    Grid grid_;
    linalg::RealFft fft_;
    exec::Array<Complex> buffer_;
};

}  // namespace flumen::les
