// The Fourier transform of many real rows on the device, by FFTW or cuFFT.
#pragma once

#include <memory>

#include "config/complex.hpp"

namespace flumen::linalg {

/// A row has `length` values, and `length / 2 + 1` modes. Neither direction divides by the length.
class RowFft {
public:
    RowFft(int rows, int length);
    ~RowFft();

    void forward(const double* values, Complex* modes) const;
    /// Overwrites the modes.
    void inverse(Complex* modes, double* values) const;

private:
    struct Plans;
    std::unique_ptr<Plans> plans_;
};

}  // namespace flumen::linalg
