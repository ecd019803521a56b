// The Fourier transform of one real plane on the device, by FFTW or cuFFT.
#pragma once

#include <memory>

#include "config/complex.hpp"

namespace flumen::linalg {

/// Values are `ny` rows of `nx`, and modes `ny` rows of `nx / 2 + 1`. Neither direction divides by the size.
class PlaneFft {
public:
    PlaneFft(int nx, int ny);
    ~PlaneFft();

    void forward(const double* values, Complex* modes) const;
    /// Overwrites the modes.
    void inverse(Complex* modes, double* values) const;

private:
    struct Plans;
    std::unique_ptr<Plans> plans_;
};

}  // namespace flumen::linalg
