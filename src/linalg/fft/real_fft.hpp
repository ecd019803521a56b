// The Fourier transforms of real rows or planes on the device, by FFTW or cuFFT.
#pragma once

#include <memory>
#include <vector>

#include "config/complex.hpp"

namespace flumen::linalg {

/// For `count` arrays in a row, each of that shape, last axis fastest. Along that axis, n values have n / 2 + 1 modes.
/// Neither direction divides by the size.
class RealFft {
public:
    RealFft(std::vector<int> shape, int count);
    ~RealFft();

    void forward(const double* values, Complex* modes) const;
    /// Overwrites the modes.
    void inverse(Complex* modes, double* values) const;

private:
    struct Plans;
    std::unique_ptr<Plans> plans_;
};

}  // namespace flumen::linalg
